"""Renaming, merging, splitting, removing and describing classes."""

from tests.support.editing import Editor, numbered
from tests.support.stack import ROOT
from tests.support.study import Study, make_truth


def test_everything_follows_a_rename(editor):
    p = editor(numbered(4), classes=["a", "b", "c"], descriptions={"b": "The second"}, target="b")
    p.vote("ana", i0="a", i1="b", i2="b")
    p.vote("ana", i1="c")
    p.stack.cartal("classes", "rename", p.project, "b", "bee")

    assert p.classes() == [("a", 1), ("bee", 1), ("c", 1)]
    shown = p.call("project_show")
    assert shown["descriptions"] == {"bee": "The second"} and shown["target"] == "bee"
    history = [(e["label"], e.get("was")) for e in p.call("history")["events"]]
    assert history == [("a", None), ("bee", None), ("bee", None), ("c", "bee")]
    assert p.call("undo", annotator="ana")["restored"] == ["bee"]

    assert "is now 'bee'" in p.vote("bo", i3="b")["notice"], "from a page that was open"
    p.call("import", items=[{"id": "new", "text": "from an old file", "label": "b"}])
    assert p.classes() == [("a", 1), ("bee", 4), ("c", 0)]

    p.call("edit_undo")
    assert p.classes() == [("a", 1), ("b", 4), ("c", 0)]
    assert p.call("project_show")["descriptions"] == {"b": "The second"}


def test_two_classes_swap_their_names(editor):
    p = editor(numbered(2))
    p.vote("ana", i0="a", i1="b")
    for old, new in ("a", "spare"), ("b", "a"), ("spare", "b"):
        p.call("classes_rename", **{"from": old, "to": new})
    p.vote("bo", i0="b")
    assert p.labels() == {"i0": "b", "i1": "a"}
    assert [event["label"] for event in p.call("history")["events"]] == ["b", "a", "b"]


def test_a_merge_settles_disputes_and_can_be_undone(editor):
    p = editor(numbered(3), classes=["x", "a", "y", "b"], overlap=2)
    p.vote("ana", i0="a", i1="x", i2="a")
    p.vote("bo", i0="b", i1="x", i2="a")
    p.vote("boss", final=True, i2="b")
    p.vote("chief", final=True, i2="y")
    chances = {"a": 0.25, "b": 0.25, "x": 0.5}
    p.call("suggest", source="m", suggestions=[{"id": "i0", "probabilities": chances}])
    before = p.snapshot()
    assert p.call("agreement")["alpha"] < 1

    done = p.stack.json("classes", "merge", p.project, "a", "b", "--into", "ab")[0]
    assert done == {"edit": 1, "changed": 5, "summary": "merged 'a' and 'b' into 'ab'"}
    assert p.classes() == [("x", 1), ("ab", 1), ("y", 1)], "the latest ruling still decides"
    assert p.call("agreement")["alpha"] == 1 and p.counts()["conflicts"] == 0

    p.stack.cartal("edits", "undo", p.project)
    assert p.snapshot() == before and [name for name, _ in p.classes()] == ["x", "a", "y", "b"]
    assert p.call("history", id="i0")["events"][1]["label"] == "b"
    assert [edit["undone"] for edit in p.stack.json("edits", p.project)] == [True]
    assert "no edit to undo" in p.refused("edit_undo")


def test_suggestions_follow(editor):
    p = editor(numbered(6))
    suggestions = [{"id": f"i{i}", "label": ["Spam", "spam", "ham"][i % 3]} for i in range(6)]
    p.call("suggest", source="m", suggestions=suggestions)
    p.call("classes_merge", classes=["Spam"], into="spam")
    assert p.ids(predicted=["spam"]) == p.ids(predicted=["Spam"]) == ["i0", "i1", "i3", "i4"]
    assert p.call("suggest", source="m", suggestions=suggestions)["changed"] == 0
    p.call("edit_undo")
    assert p.ids(predicted=["Spam"]) == ["i0", "i3"]


def test_a_split_sends_items_back_to_their_first_annotator(editor):
    items = [*numbered(30), {"id": "seed", "text": "imported", "label": "ok"}]
    p = editor(items, classes=["bad", "ok"], closed=True)
    p.vote("ana", i3="bad", i4="ok", i5="bad")
    p.vote("boss", final=True, seed="bad")
    before = p.snapshot()
    p.stack.cartal("classes", "split", p.project, "bad", "--into", "rude,vague")

    assert p.classes() == [("rude", 0), ("vague", 0), ("ok", 1)]
    assert set(p.served("ana", 3)) == set(p.served("bo", 3)) == {"i3", "i5", "seed"}
    assert "removed or split" in p.refused("label", labels=[{"id": "i3", "label": "bad"}])
    assert p.call("history", id="i3")["events"][-1]["edit"] == 1
    p.call("edit_undo")
    assert p.snapshot() == before


def test_a_removed_class_leaves_the_others_of_a_label(editor):
    p = editor(numbered(3), task="multilabel")
    p.vote("ana", i0=["a", "b"], i1=["b"], i2=["a", "c"])
    p.call("classes_remove", classes=["b"])
    assert p.labels() == {"i0": "a", "i1": [], "i2": ["a", "c"]}
    p.call("classes_merge", classes=["a", "c"], into="c")
    assert p.labels() == {"i0": "c", "i1": [], "i2": "c"}
    p.call("project_set", classes=["b", "c"])
    assert "notice" not in p.vote("ana", i1=["b"]), "it was declared again"


def test_what_cannot_be_done_changes_nothing(editor):
    p = editor(numbered(2), classes=["a", "b"], closed=True, goal="recall=0.9", target="a")
    p.vote("ana", i0="a", i1="b")
    before = p.snapshot()
    assert "no class 'z'" in p.refused("classes_rename", **{"from": "z", "to": "c"})
    assert "merge the two" in p.refused("classes_rename", **{"from": "a", "to": "b"})
    assert "cannot name" in p.refused("classes_rename", **{"from": "a", "to": "tab\t"})
    assert "no class 'z'" in p.refused("classes_merge", classes=["a", "z"], into="b")
    assert "other than" in p.refused("classes_merge", classes=["a"], into="a")
    assert "--target" in p.refused("classes_remove", classes=["a"])
    assert "no class 'z'" in p.refused("classes_describe", **{"class": "z", "description": "?"})
    assert p.snapshot() == before and p.call("edits")["edits"] == []

    assert "'b' is not in the list" in p.call("project_set", classes=["a", "B"])["notice"]
    p.call("classes_rename", **{"from": "a", "to": "A"})
    assert p.call("status")["goal"]["target"] == "A"
    p.stack.cartal("classes", "describe", p.project, "A", "The first")
    assert p.call("classes")["classes"][0] == {"name": "A", "items": 1, "description": "The first"}


def test_nobody_sees_half_an_edit(editor):
    odd = '100% "sure" [é]'
    p = editor(numbered(2000, label=odd))
    backup, seen = p.stack.home / "meanwhile.cartal", []
    with p.stack.background("classes", "rename", p.project, odd, "%s") as rename:
        while rename.poll() is None:
            seen.append(p.counts()["counts"])
            p.vote("ana", i0=odd)
            if len(seen) == 2:
                p.stack.cartal("backup", p.project, "-o", backup)
    assert rename.returncode == 0 and p.classes() == [("%s", 2000)]
    assert all(counts in ({odd: 2000}, {"%s": 2000}) for counts in seen)
    if backup.exists():
        p.stack.cartal("restore", backup, "--as", "meanwhile")
        assert Editor(p.stack, "meanwhile").classes() in ([(odd, 2000)], [("%s", 2000)])


def test_a_project_of_the_first_release_is_edited(editing_stack):
    backup = ROOT / "tests/compatibility/releases/e40f726/topics.cartal"
    editing_stack.cartal("restore", backup, "--as", "old")
    p = Editor(editing_stack, "old")
    before, (first, second, *_) = p.snapshot(), p.classes()
    p.call("classes_merge", classes=[first[0]], into=second[0])
    assert dict(p.classes())[second[0]] >= first[1] + second[1]
    p.call("items_remove", label=[second[0]])
    editing_stack.cartal("backup", "old", "-o", editing_stack.home / "edited.cartal")
    editing_stack.cartal("restore", editing_stack.home / "edited.cartal", "--as", "old-again")
    p = Editor(editing_stack, "old-again")
    p.call("edit_undo")
    p.call("edit_undo")
    assert p.snapshot() == before


def test_an_edit_voids_the_certificate(editing_stack):
    run = Study(editing_stack, make_truth(200), "certified", goal="accuracy=0.8")
    run.work()
    done = run.call("classes_merge", classes=["fruit", "birds"], into="nature")
    assert "certificate is void" in done["notice"]
    assert "classes have changed" in run.call("status")["goal"]["note"]
    run.truth = {id: (t, c if c == "tools" else "nature") for id, (t, c) in run.truth.items()}
    run.work()
    assert "certificate is void" in run.call("items_remove", search="owl")["notice"]
    run.work()
    rows = run.export("--split", "80,10,10")
    assert len(rows) == sum("owl" not in text for text, _ in run.truth.values())
    assert {row["label"] for row in rows} == {"nature", "tools"}
