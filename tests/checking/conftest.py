import pytest

from nngui.analysis.checks import check_users_code
from nngui.workspace.setup import Setup


@pytest.fixture
def check(write):
    """Save some code, and check it as one of the named forms."""

    def check(text, name="mine.py", progress=lambda share: None, **settings):
        snapshot = Setup.open("spiral", settings).trainer().snapshot()
        return check_users_code(write(text, name), snapshot, progress)

    return check
