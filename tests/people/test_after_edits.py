"""Old files and old votes that meet an edited project."""


def test_a_file_that_is_imported_again_leaves_edits_standing(team):
    names = ["cat", "dog", "fish"]
    p = team(names)
    rows = [{"id": f"i{i}", "text": name, "label": name} for i, name in enumerate(names)]
    p.call("import", items=rows)
    p.call("items_requeue", ids=["i2"])
    p.call("classes_rename", **{"from": "cat", "to": "feline"})
    p.call("classes_rename", **{"from": "dog", "to": "cat"})
    assert "the edits stand" in p.call("import", items=rows)["notice"]
    assert p.labels() == {"i0": "feline", "i1": "cat"}
    p.call("import", items=[{**rows[2], "label": "trout"}])
    assert p.labels()["i2"] == "trout"


def test_an_undo_tells_what_it_restored_after_a_class_is_gone(team):
    p = team(2)
    p.label("ana", {"i0": "dog", "i1": "dog"})
    p.label("ana", {"i0": "cat"})
    p.call("classes_remove", classes=["dog"])
    assert p.call("undo", annotator="ana")["restored"] == []
