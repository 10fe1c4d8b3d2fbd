"""Damage and faults of the local stack whose outcome is known exactly."""

import os
import shutil
import signal
import subprocess

import pytest

from tests.support.stack import Stack, wait_for
from tests.support.stack_home import Home


def test_backups_stand_in_for_a_lost_log_and_the_loss_is_counted(copy_of, tmp_path):
    home = copy_of("backed up", tmp_path / "home")
    shutil.rmtree(home.log)
    rows, notes, labels = home.recover(tmp_path / "copy")
    assert labels == {("first", str(i)): f"class {i % 3}" for i in range(150)}
    assert rows["first"]["source"].startswith("backup") and rows["second"]["source"] == "lost"
    assert "first lacks 150 labels and 50 items" in notes


def test_recover_overwrites_nothing(copy_of, tmp_path):
    home = copy_of("plain", tmp_path / "home")
    assert "in the way" in home.run("recover", home.path).stderr
    assert "no data" in Home(tmp_path).run("recover", tmp_path / "copy").stderr


def test_damage_under_a_running_stack_keeps_redis_from_starting_again(copy_of, tmp_path):
    home = copy_of("plain", tmp_path / "home")
    stack = Stack(home.path, workers=0)
    try:
        os.truncate(home.increment(), 5000)
        os.kill(*stack.children("redis-server"), signal.SIGKILL)
        wait_for(lambda: "data_damaged" in stack.faults())
        assert "damaged" in stack.request("GET", "/v1/projects").message
        assert "cartal recover" in stack.log()
    finally:
        assert stack.stop() == 0
    assert home.increment().stat().st_size == 5000


def test_backups_follow_changes_and_leave_with_their_project(start_stack):
    stack = start_stack("--backup-every", 0.1, workers=0)
    for project in ["kept", "doomed"]:
        stack.call("import", project=project, items=[{"id": "1", "text": "a text"}])
    wait_for(lambda: len(list(stack.home.glob("backups/*/*.cartal"))) == 2)
    stack.call("label", project="kept", labels=[{"id": "1", "label": "x"}])
    wait_for(lambda: len(list(stack.home.glob("backups/kept/*.cartal"))) == 2)
    assert len(list(stack.home.glob("backups/doomed/*.cartal"))) == 1
    stack.call("project_delete", project="doomed")
    assert [folder.name for folder in stack.home.glob("backups/*")] == ["kept"]
    newest = max(stack.home.glob("backups/kept/*.cartal"))
    assert stack.json("restore", newest, "--as", "again")[0]["labeled"] == 1


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path]).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_is_named_and_loses_nothing(small_disk, tmp_path_factory):
    home, filler = Home(small_disk / "home"), small_disk / "filler"
    items = [{"id": str(i), "text": f"text {i}"} for i in range(200)]
    stack = Stack(tmp_path_factory.mktemp("log"), "--home", home.path, workers=0)

    def label(i):
        return stack.request(
            "POST", "/v1/label", {"project": "p", "labels": [{"id": i, "label": "x"}]}
        )

    try:
        stack.call("import", project="p", items=items)
        subprocess.run(["dd", "if=/dev/zero", f"of={filler}", "bs=4k"], capture_output=True)
        refused = next(i for i in range(200) if label(i).status != 200)
        wait_for(lambda: stack.faults() == ["disk_full"])
        assert stack.request("GET", "/healthz").status == 503 and "disk_full" in stack.log()
        assert stack.metrics()['cartal_fault{cause="disk_full"}'] == 1
        assert home.json("status", "p")[0]["labeled"] == refused
        assert "disk is full" in label(refused).message
    finally:
        assert stack.stop() == 0
    with home.up() as started:
        assert started.returncode == 0, started.stderr
        assert len(home.labels()) == refused
        filler.unlink()
        home.json("label", "p", "-", "--format", "csv", input="id,label\n199,y\n")
        assert len(home.labels()) == refused + 1
