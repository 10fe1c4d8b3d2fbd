"""Fixtures for every pytest file: real stacks, with HTTP."""

import os
from pathlib import Path

import pytest

from tests.support.stack import Stack


@pytest.fixture
def start_stack(tmp_path_factory):
    """Starts `cartal serve` with any further arguments. Each call is a stack of its own."""
    stacks = []

    def start(*args, **options):
        stacks.append(Stack(tmp_path_factory.mktemp("home"), *args, **options))
        return stacks[-1]

    yield start
    statuses = [stack.stop() for stack in stacks]
    assert not any(statuses), [stack.log() for stack in stacks]


@pytest.fixture
def stack(start_stack):
    """A stack with one worker."""
    return start_stack()


@pytest.fixture(scope="module")
def shared_stack(tmp_path_factory):
    """The same for all of a file's tests, which should keep to projects of their own."""
    stack = Stack(tmp_path_factory.mktemp("home"))
    yield stack
    assert stack.stop() == 0, stack.log()


@pytest.fixture
def data_dir():
    folder = Path(os.environ.get("CARTAL_DATA", "../shared/data"))
    if not folder.is_dir():
        pytest.skip("needs $CARTAL_DATA")
    return folder
