"""Random edits of small pools full of duplicates, held against two things that must be so."""

import random

import pytest

from tests.support.editing import Editor

TEXTS = ["one", "One", "two", "TWO ", "three", "four"]
CLASSES = ["a", "b", "c", "d"]


def random_project(editor, rng):
    items = [{"id": f"i{i}", "text": rng.choice(TEXTS)} for i in range(10)]
    for item in rng.sample(items, 3):
        item["label"] = rng.choice(CLASSES)
    p = editor(items, task=rng.choice(["classify", "multilabel"]), classes=CLASSES)
    ids = [item["id"] for item in items]
    for person in range(rng.choice([1, 3, 12])):  # more than eight are kept in another way
        p.vote(f"p{person}", **{id: rng.choice(CLASSES) for id in rng.sample(ids, 3)})
    p.call("skip", annotator="skipper", ids=rng.sample(ids, 2))
    return p


def random_edit(p, rng):
    ids, classes = p.ids(), [name for name, _ in p.classes()]
    some = rng.sample(ids, min(len(ids), rng.randint(1, 3)))
    new = f"class{rng.random()}"
    edits = [
        ("items_remove", {"ids": some}),
        ("items_remove", {"ids": some}),
        ("items_edit", {"items": [{"id": id, "text": rng.choice(TEXTS)} for id in some]}),
        ("items_edit", {"items": [{"id": id, "text": rng.choice([new, "one"])} for id in some]}),
        ("items_requeue", {"ids": some}),
        ("items_label", {"ids": some, "as": new}),
    ]
    if len(classes) > 1:
        first, second = rng.sample(classes, 2)
        edits += [
            ("classes_rename", {"from": first, "to": new}),
            ("classes_merge", {"classes": [first, second], "into": rng.choice([first, new])}),
            ("classes_split", {"class": first, "into": [rng.choice([first, second]), new]}),
            ("classes_remove", {"classes": [first]}),
        ]
    op, params = rng.choice(edits)
    return p.call(op, **params)


def rebuilt(p):
    """A project that was never edited, with the same items and votes."""
    items = [{"id": item["id"], "text": item["text"]} for item in p.pages("export", "items")]
    votes = p.pages("votes", "votes")
    for item in items:
        for vote in votes:
            if (vote["id"], vote["source"]) == (item["id"], "import"):
                item["label"] = vote["label"]
    copy = Editor(p.stack, p.project + "-copy", items, task=p.call("status")["task"])
    for person in {vote["annotator"] for vote in votes} - {"import"}:
        theirs = {v["id"]: v["label"] for v in votes if v["annotator"] == person}
        copy.vote(person, final=person == "owner", **theirs)
    return copy


@pytest.mark.parametrize("seed", range(8))
def test_edits_leave_a_sound_project_and_undoing_them_the_first(editor, seed):
    rng = random.Random(seed)
    p, snapshots = random_project(editor, rng), []
    for _ in range(5):
        snapshot = p.snapshot()
        if len(snapshot[0]) > 3 and "edit" in random_edit(p, rng):
            snapshots.append(snapshot)

    copy = rebuilt(p)
    if len({v[3] for v in p.votes() if v[2] == "ruling"}) < 2:  # or else their order counts
        assert p.labels() == copy.labels()
        assert p.counts() | {"skipped": 0} == copy.counts()
    again = [{"id": item["id"], "text": item["text"]} for item in p.pages("export", "items")]
    assert p.call("import", items=again)["unchanged"] == len(again)

    while snapshots:
        p.call("edit_undo")
        assert p.snapshot() == snapshots.pop()
    probes = [{"id": f"probe{i}", "text": text} for i, text in enumerate(TEXTS)]
    texts = {item["text"].lower().strip() for item in p.pages("export", "items")}
    assert p.call("import", items=probes)["duplicates"] == len(TEXTS) - (4 - len(texts))
