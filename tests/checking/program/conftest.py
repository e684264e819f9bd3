import pytest

from nngui.checking.program.launch import check_program


@pytest.fixture
def check(write):
    return lambda text, name="train.py", **options: check_program(
        write(text, name), **{"seconds": 20, **options}
    )
