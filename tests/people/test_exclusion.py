"""Excluding and admitting annotators, leases that are required, and flags."""

import random

import pytest

from tests.support.stack import wait_for
from tests.support.study import Study, make_truth


def test_an_excluded_annotators_items_go_to_others_until_they_are_admitted(team):
    p = team(4)
    p.label("cem", {"i0": "x", "i1": "x"})
    p.label("ana", {"i1": "y"})
    p.call("skip", annotator="cem", ids=["i2"])
    assert p.next("cem") == ["i3"]
    (result,) = p.stack.json("annotators", p.name, "--exclude", "cem")
    assert result == {"annotator": "cem", "standing": "excluded", "set_aside": 3}
    assert p.labels() == {"i1": "y"}
    status = p.call("status")
    assert [status[key] for key in ("leased", "skipped", "conflicts", "annotators")] == [0, 0, 0, 1]
    assert [vote["annotator"] for vote in p.call("votes")["votes"]] == ["ana"]
    assert {vote["source"] for vote in p.call("votes", annotator="cem")["votes"]} == {"excluded"}
    assert p.call("next", annotator="cem") == {"status": "exhausted", "items": [], "excluded": True}
    for op, params in [
        ("label", {"labels": [{"id": "i3", "label": "x"}]}),
        ("label", {"labels": [{"id": "i3", "label": "x"}] * 40}),
        ("skip", {"ids": ["i3"]}),
        ("retract", {"ids": ["i0"]}),
        ("flag", {"id": "i0"}),
        ("undo", {}),
    ]:
        assert "'cem' is excluded" in p.refusal(op, annotator="cem", **params)
    assert sorted(p.next("ana", 9)) == ["i0", "i2", "i3"]

    assert p.stack.json("annotators", p.name, "--admit", "cem")[0]["standing"] == "active"
    assert (p.labels(), p.call("status")["ties"]) == ({"i0": "x"}, 1)
    assert p.call("undo", annotator="cem")["kind"] == "skip"
    kinds = [event["kind"] for event in p.call("history", id="i0")["events"]]
    assert kinds == ["class", "exclusion", "admission"]
    assert "no annotator 'cen'" in p.refusal("annotator_exclude", annotator="cen")


def test_somebody_who_leaves_keeps_their_labels(team):
    p = team(3)
    p.label("ben", {"i0": "x"})
    p.next("ben")
    assert p.call("annotator_exclude", annotator="ben", keep_labels=True)["standing"] == "stopped"
    assert (p.labels(), p.call("status")["leased"], p.next("ben")) == ({"i0": "x"}, 0, [])


def test_imported_votes_of_the_excluded_are_set_aside_too(team):
    p = team(2)
    p.label("cem", {"i0": "x"})
    p.call("annotator_exclude", annotator="cem")
    p.call("import", items=[{"id": "i1", "text": "text 1", "label": "y", "annotator": "cem"}])
    assert (p.labels(), p.annotators()["cem"]["set_aside"]) == ({}, 2)
    p.call("annotator_admit", annotator="cem")
    assert p.labels() == {"i0": "x", "i1": "y"}


def picture(p):
    status = p.call("status")
    votes = sorted((v["id"], v["annotator"], str(v["label"])) for v in p.call("votes")["votes"])
    counts = [status[key] for key in ("labeled", "counts", "conflicts", "ties", "skipped")]
    return p.labels(), counts, votes, p.call("agreement")["shared"]


@pytest.mark.parametrize("task", ["classify", "multilabel", "regress"])
def test_exclusion_is_as_if_they_had_never_answered(team, task):
    """With copies of texts, and more people on a text than its state holds."""
    rng = random.Random(task)
    choices = {"classify": "xyz", "multilabel": ["x", ["x", "y"], []], "regress": [1, 2, 4]}[task]
    texts = [f"text {i % 10}" for i in range(16)]
    whole, without = team(texts, task=task), team(texts, "-", task=task)
    people = [f"p{i}" for i in range(24)]
    bad = ["p0", "p1", "p23"]
    for name in people:
        ids = rng.sample([f"i{i}" for i in range(16)], 12)
        labels = {id: rng.choice(choices) for id in ids if id != "i9" and rng.random() < 0.6}
        for p in [whole] if name in bad else [whole, without]:
            p.label(name, labels)
            p.call("skip", annotator=name, ids=ids)
    for p in whole, without:
        p.call("import", items=[{"id": f"lone{i}", "text": "alone"} for i in range(2)])
    whole.label("p1", {"lone1": choices[0]})
    before = picture(whole), whole.annotators()
    for name in bad:
        whole.call("annotator_exclude", annotator=name)
    assert picture(whole) == picture(without) != before[0]
    for name in bad:
        assert whole.call("annotator_admit", annotator=name)["set_aside"] == 0
    assert (picture(whole), whole.annotators()) == before


def test_a_backup_keeps_standings_questions_and_flags(team, tmp_path):
    p = team(4, require_lease="on")
    p.label("owner", {"i0": "x"}, final=True)
    p.call("questions_set", checks=["i0"], check_every=10000)
    (id,) = p.next("cem")
    p.label("cem", {id: "y"})
    p.call("flag", annotator="cem", id="i1", comment="odd")
    p.call("annotator_exclude", annotator="cem")
    before = [p.call(op) for op in ("annotators", "questions", "flags")]
    p.stack.cartal("backup", p.name, "-o", tmp_path / "p.cartal")
    p.call("project_delete")
    p.stack.cartal("restore", tmp_path / "p.cartal")
    assert [p.call(op) for op in ("annotators", "questions", "flags")] == before
    assert p.call("project_show")["require_lease"] == "on"
    p.call("annotator_admit", annotator="cem")
    assert p.labels()[id] == "y"


def test_an_exclusion_voids_the_certificate_and_a_failed_test_does_not(shared_stack):
    run = Study(shared_stack, make_truth(500), "certified", goal="accuracy=0.85")
    run.work(n=50)
    first = run.answered[0]
    run.call("label", final=True, labels=[{"id": first, "label": run.truth[first][1]}])
    run.call("questions_set", test=[first])
    run.call("next", annotator="newcomer")
    run.call("label", annotator="newcomer", labels=[{"id": first, "label": "wrong"}])
    assert run.call("next", annotator="newcomer")["excluded"] and run.settle()["met"]

    done = shared_stack.run("annotators", "certified", "--exclude", "ana")
    assert "the certificate is void, because the answers of 'ana' no longer count" in done.stderr
    goal = run.settle()
    assert not goal["met"] and "'ana'" in goal["note"]


def test_a_project_can_require_leases(team, tmp_path):
    p = team(60)
    p.stack.cartal("project", "set", p.name, "--require-lease", "on")
    held = p.next("ana", 50)
    free = next(f"i{i}" for i in range(60) if f"i{i}" not in held)
    for ids in [free], [*held, free]:
        labels = [{"id": id, "label": "x"} for id in ids]
        assert f"no lease on '{free}'" in p.refusal("label", annotator="ana", labels=labels)
        assert f"no lease on '{free}'" in p.refusal("skip", annotator="ana", ids=ids)
    (tmp_path / "f.csv").write_text(f"id,label\n{held[0]},x\n{free},x\n")
    done = p.stack.run("label", p.name, tmp_path / "f.csv", "--annotator", "ana")
    assert done.returncode == 1 and "line 3" in done.stderr
    assert p.call("history")["events"] == []

    assert p.label("ana", dict.fromkeys(held, "x"))["added"] == 50
    assert p.label("ana", {held[0]: "y"})["changed"] == 1
    (late,) = p.next("ben", ttl=0.001)
    wait_for(lambda: p.call("status")["leased"] == 0)
    assert p.label("ben", {late: "x"})["late"] == 1
    assert p.label("owner", {free: "x"}, final=True)["added"] == 1


def test_flags(team):
    p = team(3)
    token = p.stack.token("annotator", project=p.name, annotator="ana")
    p.stack.call("flag", token=token, id="i2", comment="first")
    p.stack.call("flag", token=token, id="i2", comment="cut\noff \x1b[31m✂")
    p.stack.cartal("flag", p.name, "i2", "--annotator", "an")
    p.stack.cartal("flag", p.name, "i0", "--annotator", "ben", "--comment", "spam")
    flags = [(f["id"], f["annotator"], f["comment"]) for f in p.stack.json("flags", p.name)]
    assert flags == [("i0", "ben", "spam"), ("i2", "an", ""), ("i2", "ana", "cut\noff \x1b[31m✂")]
    assert "\x1b" not in p.stack.cartal("flags", p.name)
    assert "2000 bytes" in p.refusal("flag", annotator="ana", id="i1", comment="x" * 2001)
    assert "no item" in p.refusal("flags_resolve", ids=["i0", "absent"])
    p.call("flag", annotator="an", id="i2", withdraw=True)
    assert p.call("status")["flags"] == 2
    assert p.stack.json("flags", p.name, "--resolve", "i2") == [{"resolved": 1}]
    assert (p.call("status")["flags"], p.labels()) == (1, {})
    p.call("items_remove", ids=["i0"])
    assert p.call("flags")["flags"] == []
    p.call("edit_undo")
    assert [flag["comment"] for flag in p.call("flags")["flags"]] == ["spam"]


def test_flags_come_in_pages(team):
    p = team([f"{i} " + "long " * 40000 for i in range(8)])
    given = [(f"i{i}", name) for i in range(8) for name in ("ana", "ben")]
    for id, name in given:
        p.call("flag", annotator=name, id=id)
    assert "cursor" in p.call("flags")
    assert [(f["id"], f["annotator"]) for f in p.stack.json("flags", p.name)] == given


def test_what_is_set_aside_follows_edits(team):
    p = team(6)
    p.label("cem", {"i0": "x", "i1": "y", "i2": "z", "i3": "x", "i4": "x"})
    p.label("ana", {"i0": "x", "i1": "y", "i2": "z"})
    p.call("skip", annotator="cem", ids=["i5"])
    p.call("flag", annotator="ana", id="i4", comment="quotes text 4")
    p.call("annotator_exclude", annotator="cem")
    p.call("classes_merge", classes=["x", "y"], into="xy")
    p.call("classes_remove", classes=["z"])
    p.call("items_erase", ids=["i4"])
    p.call("items_requeue", ids=["i5"])
    assert p.call("flags")["flags"] == []
    assert p.call("annotator_admit", annotator="cem")["set_aside"] == 0
    assert p.labels() == {"i0": "xy", "i1": "xy", "i3": "xy"}
    assert (p.call("status")["conflicts"], p.call("status")["skipped"]) == (0, 0)


@pytest.mark.parametrize(
    "op, params",
    [
        ("items_remove", {"ids": ["i0", "i2"]}),
        ("items_requeue", {"all": True}),
        ("classes_rename", {"from": "x", "to": "z"}),
        ("items_edit", {"items": [{"id": "i2", "text": "three"}]}),
    ],
)
def test_an_edit_that_is_undone_respects_an_exclusion_since(team, op, params):
    p = team(["one", "two", "Two"])
    p.label("cem", {"i0": "x", "i2": "x"})
    p.call("flag", annotator="ana", id="i0")
    p.call(op, **params)
    p.label("cem", {"i1": "y"})
    p.call("flags")
    p.call("annotator_exclude", annotator="cem")
    p.call("edit_undo")
    assert p.labels() == {}
    p.call("annotator_admit", annotator="cem")
    assert p.labels() == {"i0": "x", "i1": "y", "i2": "x"}
    assert p.annotators()["cem"]["answers"] == 3
