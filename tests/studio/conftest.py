import pytest

from tests.studio.driver import Window, virtual_display


@pytest.fixture
def studio(tmp_path):
    """Opens a file in a real window: `with studio("dancer") as window`."""
    with virtual_display() as display:
        yield lambda file, *arguments: Window(display, file, tmp_path, *arguments)
