"""What is erased is in no file of the stack."""

import base64
import struct
import subprocess

from tests.support.editing import Editor, files_with, numbered
from tests.support.stack import wait_for

SECRETS = {"id": "Zq7xK2vJ", "text": "Wp9fY4hB", "metadata": "Mn3cR8tL", "old": "Gd5sV1kX"}


def caches(stack):
    return {path.name for path in (stack.home / "features").glob("*")}


def test_erased_items_and_deleted_projects_leave_no_trace(start_stack, tmp_path):
    stack = start_stack("--backup-every", 0.1)
    other = Editor(stack, "other", numbered(5))
    stack.cartal("round", "other")
    others_caches = caches(stack)

    item = {"id": SECRETS["id"], "text": SECRETS["old"], "metadata": {"who": SECRETS["metadata"]}}
    p = Editor(stack, "p", [item, *numbered(5), {"id": "removed", "text": "Tb6nQ0wE"}])
    p.call("items_edit", items=[{"id": item["id"], "text": f"call {SECRETS['text']}"}])
    p.call("items_remove", ids=["removed"])
    body = {"project": "p", "annotator": "ana", "n": 10}
    assert stack.request("POST", "/v1/next", body, headers={"Idempotency-Key": "k"}).status == 200
    p.vote("ana", **{item["id"]: "a", "i0": "b", "i1": "a"})
    p.call("flag", annotator="ana", id=item["id"], comment=f"it says {SECRETS['text']}")
    stack.cartal("round", "p")
    wait_for(lambda: any("backups" in name for name in files_with(stack.home, SECRETS["text"])))
    secrets = [*SECRETS.values(), "Tb6nQ0wE"]
    assert (
        all(files_with(stack.home, secret) for secret in secrets) and caches(stack) > others_caches
    )

    assert "no item 'typo'" in p.refused("items_erase", ids=[item["id"], "typo"])
    done = stack.json("items", "erase", "p", item["id"], "removed")[0]
    assert done["changed"] == 2 and "out of reach" in done["notice"]
    stack.cartal("backup", "p", "-o", stack.home / "new.cartal")
    assert [files_with(stack.home, secret) for secret in secrets] == [[]] * len(secrets)
    assert caches(stack) == others_caches
    assert "cannot be undone" in p.refused("edit_undo")
    assert [event["id"] for event in p.call("history")["events"]] == ["i0", "i1"]
    assert {row["id"] for row in p.call("round_map")["items"]} == {"i0", "i1"}

    stack.cartal("restore", stack.home / "new.cartal", "--as", "copy")
    assert stack.call("export", project="copy") == p.call("export")
    assert len(stack.json("round", "p")) == 3
    assert p.call("import", items=[item])["added"] == 1

    stack.call("project_delete", project="p")
    assert files_with(stack.home, SECRETS["old"]) == [] and len(other.ids()) == 5


def test_an_erasure_takes_the_vector_and_names_the_copies(editor):
    vector = struct.pack("<2f", 1234.5678, 8765.4321)
    items = [{"id": "a", "text": "twice"}, {"id": "b", "text": "Twice"}]
    p = editor([])
    p.call("import", items=items, vectors=base64.b64encode(vector + bytes(8)).decode())
    p.vote("ana", a="x")
    log = p.stack.home / "redis/appendonlydir"

    def is_stored():
        return any(vector in path.read_bytes() for path in log.iterdir())

    assert is_stored()
    assert "same text stays in 1 other item" in p.call("items_erase", ids=["a"])["notice"]
    assert not is_stored() and p.labels() == {"b": "x"}
    assert "nothing to undo" in p.refused("undo", annotator="ana")


def test_an_encoders_vectors_follow_edits_and_erasures(editor, tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("cat 1 0 0\nkitten 0.9 0.1 0\ncar 0 1 0\nsky 0 0 1\n")
    texts = {"a": "cat", "b": "car", "c": "sky", "d": "sky car"}
    p = editor([{"id": id, "text": text} for id, text in texts.items()], encoder=str(words))

    def nearest():
        return p.call("items_list", like="a", limit=1)["items"]

    def rows_with_vectors():
        command = ["redis-cli", "-s", p.stack.home / "redis.sock"]
        pattern = f"cartal:{{{p.project}}}:*:embedding:*:rows:0"
        key = subprocess.check_output([*command, "KEYS", pattern], text=True).strip()
        return sorted(subprocess.check_output([*command, "HKEYS", key], text=True).split())

    assert nearest() == []
    p.call("items_edit", items=[{"id": "c", "text": "kitten"}])
    assert nearest()[0]["id"] == "c" and rows_with_vectors() == ["0", "1", "2", "3"]
    p.call("items_erase", ids=["c"])
    assert rows_with_vectors() == ["0", "1", "3"] and nearest() == []
