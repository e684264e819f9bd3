import threading

import pytest

from tests.session.driver import Driver


@pytest.fixture
def launch(tmp_path):
    """Starts sessions that share nngui's own folder, as one user's windows do."""
    drivers = []

    def launch(sample="iris"):
        drivers.append(Driver(tmp_path / "own", sample))
        return drivers[-1]

    yield launch
    for each in drivers:
        each.session.close()
    assert not [each.name for each in threading.enumerate() if each.name.startswith("nngui")]


@pytest.fixture
def driver(launch):
    return launch()


@pytest.fixture
def patients(write):
    rows = (f"Patient{i} Smith,{i % 7},{i % 5},{'ab'[i % 7 > 3]}\n" for i in range(40))
    return write("name,dose,age,outcome\n" + "".join(rows), "patients.csv")
