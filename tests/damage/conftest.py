"""Stopped homes to damage. Each has had several projects, and labels one call at a time."""

import shutil
import signal

import pytest

from tests.support.stack import Stack, wait_for
from tests.support.stack_home import Home
from tests.support.stack_redis import redis_cli


def add_items(stack, project, numbers):
    items = [{"id": str(i), "text": f"text {i} of {project}", "topic": i % 7} for i in numbers]
    stack.call("import", project=project, items=items)


def add_labels(stack, project, numbers):
    for i in numbers:
        labels = [{"id": str(i), "label": f"class {i % 3}"}]
        stack.call("label", project=project, annotator=f"person {i // 10 % 2}", labels=labels)


def rewrite_log(home):
    redis_cli(home.path, "BGREWRITEAOF")
    wait_for(lambda: (home.path / "progress/appendonly.aof.2.base.rdb").exists())


def build(path, kind):
    """Returns the home, with the labels that were acknowledged."""
    home = Home(path)
    stack = Stack(path, workers=0)
    add_items(stack, "first", range(400))
    add_labels(stack, "first", range(150))
    if kind == "rewritten":
        rewrite_log(home)
    if kind == "backed up":
        stack.stop()
        stack = Stack(path, "--backup-every", 0.1, workers=0)
        wait_for(lambda: "backup_done" in stack.log())
        stack.stop()
        stack = Stack(path, workers=0)
    add_labels(stack, "first", range(150, 250))
    add_items(stack, "first", range(400, 450))
    add_items(stack, "second", range(100))
    add_labels(stack, "first", range(400, 450))
    add_labels(stack, "second", range(50))
    home.acknowledged = home.labels()
    assert len(home.acknowledged) == 350
    if kind == "killed":
        stack.process.send_signal(signal.SIGKILL)
        wait_for(lambda: not (path / "redis.sock").exists())
    stack.stop()
    if kind == "unrecorded":  # as earlier releases left it
        shutil.rmtree(path / "progress")
    return home


@pytest.fixture(scope="session")
def copy_of(tmp_path_factory):
    """Gives a fresh copy of the home of a kind."""
    originals = {}

    def copy(kind, path):
        if kind not in originals:
            originals[kind] = build(tmp_path_factory.mktemp("original"), kind)
        skipped = shutil.ignore_patterns("*.sock")
        home = Home(shutil.copytree(originals[kind].path, path, ignore=skipped))
        home.acknowledged = originals[kind].acknowledged
        return home

    return copy
