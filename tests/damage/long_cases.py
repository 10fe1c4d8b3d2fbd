"""More damage whose outcome is known exactly, for `make test-damage`."""

import pytest

from tests.support.stack import Stack, wait_for


def edit(path, change):
    path.write_bytes(change(path.read_bytes()))


def grow_a_length(data):
    at = data.index(b"\r\n$", data.index(b"text 399 of first") + len(data) // 3) + 3
    return data[:at] + b"999999" + data[at:]


def test_a_flipped_label_and_a_lost_sector_are_mended_exactly(copy_of, tmp_path):
    home = copy_of("plain", tmp_path / "home")
    edit(
        home.increment(),
        lambda d: d.replace(b"class 1", b"class 2", 1)[:-8000] + bytes(4096) + d[-3904:],
    )
    rows, notes, labels = home.recover(tmp_path / "copy")
    assert labels == home.acknowledged and "nothing is missing" in notes
    assert rows["first"]["complete"]


def misspell_a_command(data):
    at = data.index(b"\r\nXADD\r\n", data.index(b"text 399 of first") + len(data) // 3) + 2
    return data[:at] + b"Y" + data[at + 1 :]


@pytest.mark.parametrize("damage", [grow_a_length, misspell_a_command])
def test_without_a_record_damage_costs_one_change_and_not_all_after_it(copy_of, tmp_path, damage):
    home = copy_of("unrecorded", tmp_path / "home")
    edit(home.increment(), damage)
    _, notes, labels = home.recover(tmp_path / "copy")
    assert labels.items() < home.acknowledged.items() and len(labels) == 349
    assert "changes may be missing" in notes


def test_without_a_record_a_cut_is_repaired_with_a_warning(copy_of, tmp_path):
    home = copy_of("unrecorded", tmp_path / "home")
    edit(home.increment(), lambda data: data[:-5])
    with home.up() as started:
        assert started.returncode == 0 and "labels may be missing" in started.stderr


def test_what_follows_the_snapshot_of_a_rewritten_log_costs_nothing(copy_of, tmp_path):
    home = copy_of("rewritten", tmp_path / "home")
    (base,) = home.log.glob("*.base.rdb")
    edit(base, lambda data: data + bytes(512))
    with home.up() as started:
        assert "nothing acknowledged is missing" in started.stderr
    edit(base, lambda data: data + b"garbage")
    assert home.recover(tmp_path / "copy")[2] == home.acknowledged


def test_an_exclusion_is_finished_after_a_restart(tmp_path):
    """Redis comes back with its hashes in another order, so no cursor into them holds."""

    def counts():
        (row,) = stack.call("annotators", project="p")["annotators"]
        return row["answers"], row["set_aside"]

    items = [{"id": i, "text": f"text {i}", "label": "x", "annotator": "cem"} for i in range(20000)]
    stack = Stack(tmp_path, workers=0)
    try:
        stack.call("import", project="p", items=items)
        with stack.background("annotators", "p", "--exclude", "cem") as command:
            wait_for(lambda: counts()[1] > 8000)
            command.kill()
        stack.stop()
        stack = Stack(tmp_path, workers=0)
        assert counts()[0] > 0, "the restart came too late to show anything"
        wait_for(lambda: counts() == (0, 20000))
        assert stack.call("status", project="p")["labeled"] == 0
    finally:
        stack.stop()
