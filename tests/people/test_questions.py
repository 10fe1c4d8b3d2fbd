"""The qualification test and the hidden checks of a project with classes."""

TEST = {"i0": "x", "i1": "y", "i2": "x"}
CHECKS = {f"i{i}": "x" for i in range(10, 20)}


def write(path, labels):
    path.write_text("id,label\n" + "".join(f"{id},{label}\n" for id, label in labels.items()))
    return path


def test_the_test_comes_first_and_decides(team, tmp_path):
    p = team(30)
    p.stack.cartal("questions", p.name, "--test", write(tmp_path / "t.csv", TEST), "--pass", 0.6)
    reply = p.call("next", annotator="ana", n=10)
    assert ([item["id"] for item in reply["items"]], reply["test_left"]) == (list(TEST), 3)
    assert p.call("next", annotator="ana")["status"] == "leased"
    assert p.next("ana", 2, resume=True) == ["i0", "i1"]
    other = [{"id": "i5", "label": "x"}]
    assert "qualification test" in p.refusal("label", annotator="ana", labels=other)
    p.label("ana", {"i0": "y"})
    p.call("undo", annotator="ana")
    p.label("ana", {"i0": "x", "i1": "y", "i2": "y"})
    reply = p.call("next", annotator="ana", n=30)
    assert len(reply["items"]) == 27 and "test_left" not in reply

    p.call("release", annotator="ana")
    assert not set(p.next("label-studio", 3)) & set(TEST) and p.call("status")["leased"] == 3
    p.next("ben", 3)
    p.call("skip", annotator="ben", ids=["i0"])
    answers = write(tmp_path / "ben.csv", {"i1": "x", "i2": "x"})
    p.stack.cartal("label", p.name, answers, "--annotator", "ben")
    marks = {name: (row["standing"], round(row["test"], 2)) for name, row in p.annotators().items()}
    assert (marks["ana"], marks["ben"]) == (("active", 0.67), ("failed", 0.33))
    assert p.call("next", annotator="ben")["excluded"]
    assert p.labels() == TEST
    assert p.call("annotator_admit", annotator="ben")["standing"] == "trusted"
    assert p.label("ben", {"i5": "x"})["added"] == 1


def work(p, name, answer, most):
    """As the labeling screen does: one item, and the next one ahead."""
    seen = []
    while len(seen) < most and (ids := p.next(name, 2, resume=True)):
        seen.append(ids[0])
        p.label(name, {ids[0]: answer})
    return seen


def test_hidden_checks_exclude_the_careless(team):
    p = team(200)
    p.label("owner", CHECKS, final=True)
    p.call("questions_set", checks=list(CHECKS), check_every=4)
    served = p.next("ana", 40)
    assert [len(set(served[at : at + 4]) & set(CHECKS)) for at in range(0, 40, 4)] == [1] * 10
    p.label("ana", dict.fromkeys(served, "x"))
    careless = work(p, "cem", "y", 40)
    assert len(set(careless) & set(CHECKS)) == 3
    rows = p.annotators()
    assert (rows["ana"]["standing"], rows["ana"]["checks"]) == ("active", 1)
    assert (rows["cem"]["standing"], rows["cem"]["checks"]) == ("excluded", 0)
    assert set(p.labels().values()) == {"x"}
    assert set(p.next("ana", 20)) >= set(careless) - set(CHECKS)

    p.label("dan", dict.fromkeys(p.next("dan", 40), "y"))
    assert p.annotators()["dan"]["set_aside"] == 40
    p.call("annotator_admit", annotator="cem")
    assert len(work(p, "cem", "y", 10)) == 10


def test_refused_questions_change_nothing(team, tmp_path):
    p = team(5)
    assert "no final label" in p.refusal("questions_set", test=["i0"])
    same = write(tmp_path / "t.csv", TEST)
    assert "twice" in p.stack.run("questions", p.name, "--test", same, "--checks", same).stderr
    assert (p.labels(), p.call("questions")["questions"]) == ({}, [])
    assert "need classes" in team(2, "-", task="regress").refusal("questions_set", test=[])


def test_a_question_goes_with_its_final_label(team):
    p = team(4, task="multilabel")
    p.label("owner", {"i0": ["x", "y"], "i1": []}, final=True)
    p.call("questions_set", test=["i0", "i1"], **{"pass": 1})
    p.call("retract", annotator="owner", ids=["i1"])
    assert [q["label"] for q in p.call("questions")["questions"]] == [["x", "y"], None]
    assert p.next("ana", 4) == ["i0"]
    p.label("ana", {"i0": ["y", "x"]})
    assert p.annotators()["ana"]["standing"] == "active"
    p.stack.cartal("questions", p.name, "--test", "none")
    assert len(p.next("ben", 4)) == 3


def test_questions_follow_edits(team):
    p = team(["one", "two", "three", "four", "five", "Five"])
    p.label("owner", dict.fromkeys(["i0", "i1", "i2", "i3", "i4"], "x"), final=True)
    p.call("questions_set", test=["i0", "i1", "i2", "i3"])
    p.call("classes_rename", **{"from": "x", "to": "y"})
    p.call("items_edit", items=[{"id": "i3", "text": "four, corrected"}])
    p.call("items_edit", items=[{"id": "i3", "text": "five"}])
    p.call("edit_undo")
    p.call("items_remove", ids=["i1"])
    p.call("items_erase", ids=["i2"])
    questions = [(q["text"], q["label"]) for q in p.call("questions")["questions"]]
    assert questions == [("one", "y"), ("four, corrected", "y")]
    assert p.next("ana", 9) == ["i0", "i3"]
    p.label("ana", {"i0": "y", "i3": "y"})
    assert p.annotators()["ana"]["standing"] == "active"


def test_nobody_passes_a_test_that_has_no_question_for_now(team):
    p = team(6)
    p.label("owner", {"i0": "x"}, final=True)
    p.call("questions_set", test=["i0"])
    p.call("items_requeue", ids=["i0"])
    p.call("release", annotator="eve", ids=p.next("eve"))
    p.call("edit_undo")
    assert p.next("eve", 3) == ["i0"]
