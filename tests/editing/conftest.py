import pytest

from tests.support.editing import Editor
from tests.support.stack import Stack


@pytest.fixture(scope="package")
def editing_stack(tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("home"), "--backup-size", 0)
    yield stack
    assert stack.stop() == 0, stack.log()


@pytest.fixture
def editor(editing_stack, request):
    """Makes an Editor under the test's own name, from its items and settings."""
    name = "".join(c if c.isalnum() else "_" for c in request.node.name)[-50:].strip("_")
    return lambda items, suffix="", **settings: Editor(
        editing_stack, name + suffix, items, **settings
    )
