"""Searching items, and changing a selection of them."""

import json

from tests.support.editing import numbered
from tests.support.study import make_truth

TEXTS = {
    "a": "Raise my CREDIT limit",
    "b": "the limit of my credit",
    "c": "Große Straße, Café",
    "d": "我的信用卡丢了",
    "e": "raise my credit  limit",
}
MIXED = [
    {"id": id, "text": text, "metadata": {"year": 2020 + i % 2}}
    for i, (id, text) in enumerate(TEXTS.items())
]


def test_filters(editor):
    p = editor(MIXED)
    p.vote("ana", a="limit", b="limit", c="other")
    p.vote("bo", b="other")
    p.call("skip", annotator="bo", ids=["d"])
    for filters, ids in [
        ({}, "abcde"),
        ({"search": "limit Credit"}, "abe"),
        ({"search": '"credit limit" rais'}, "ae"),
        ({"search": '"limit\nof"'}, "b"),
        ({"search": "STRASSE cafe\u0301"}, "c"),
        ({"search": "信用卡"}, "d"),
        ({"search": ".*"}, ""),
        ({"where": ["year=2021"]}, "bd"),
        ({"label": ["limit", "other"]}, "ace"),
        ({"label": ["limit"], "ids": ["e", "c"]}, "e"),
        ({"by": "bo"}, "b"),
        ({"state": "unlabeled"}, "bd"),
        ({"state": "skipped"}, "d"),
        ({"state": "tied", "by": "ana"}, "b"),
        ({"state": "disputed", "search": "raise"}, ""),
    ]:
        assert "".join(p.ids(limit=2, **filters)) == ids, filters
        assert p.call("items_list", limit=1, count=True, **filters)["total"] == len(ids)
        if "ids" not in filters:
            assert "".join(row["id"] for row in p.pages("export", "items", **filters)) == ids
    assert "no item 'z'" in p.refused("items_list", ids=["z"])
    assert "no class 'limt'" in p.refused("items_list", label=["limt"])
    assert "words" in p.refused("items_list", search=" ")

    found = p.stack.json("items", p.project, "--search", "credit", "-n", 1)
    assert [(r["id"], r["text"], r["label"]) for r in found] == [("a", TEXTS["a"], "limit")]
    exported = p.stack.request("GET", f"/v1/files/export?project={p.project}&label=other").body
    assert json.loads(exported)["id"] == "c"


def test_pages_cross_shards(editor):
    p = editor(numbered(9000))
    wanted = [f"i{i}" for i in range(9000) if "77" in str(i)]
    assert [row["id"] for row in p.stack.json("items", p.project, "--search", "77")] == wanted
    assert p.call("items_remove", search="77")["changed"] == len(wanted)
    assert p.stack.json("items", p.project, "--count") == [{"total": 9000 - len(wanted)}]
    assert p.ids(state="removed", limit=1000) == wanted


def test_the_model_filters_ranks_and_corrects(editor):
    truth = make_truth(240)
    items = [{"id": id, "text": text} for id, (text, _) in truth.items()]
    p = editor(items)
    assert "no model" in p.refused("items_list", predicted=["fruit"])
    wrong = next(id for id, (_, label) in truth.items() if label == "birds")
    p.vote("ana", **{id: truth[id][1] for id in list(truth)[:150]} | {wrong: "tools"})

    found = p.call("items_list", predicted=["fruit"], state="unlabeled", limit=1000)["items"]
    assert len(found) > 20 and {truth[item["id"]][1] for item in found} == {"fruit"}
    complete = p.stack.json("export", p.project, "--complete", "--state", "unlabeled")
    assert len(complete) == 90 and {row["label_source"] for row in complete} == {"model"}

    alike = p.call("items_list", like_text="heron and stork", limit=5)["items"]
    assert [truth[item["id"]][1] for item in alike] == ["birds"] * 5
    alike = p.stack.json("items", p.project, "--like", wrong)
    assert wrong not in [item["id"] for item in alike] and len(alike) == 20
    assert alike == sorted(alike, key=lambda item: -item["similarity"])

    p.stack.cartal("items", "accept", p.project, wrong)
    assert p.labels()[wrong] == "birds"
    p.call("edit_undo")
    assert p.labels()[wrong] == "tools"


def test_a_selection_is_labeled_or_requeued_whole(editor):
    p = editor(MIXED, classes=["limit", "other"], closed=True)
    p.vote("ana", a="other", c="other")
    p.call("skip", annotator="ana", ids=["d"])
    before = p.snapshot()
    assert "say which" in p.refused("items_label", **{"as": "limit", "label": []})
    assert "not one of" in p.refused("items_label", **{"as": "typo", "all": True})
    labels = [{"id": "a", "label": "limit"}, {"id": "z", "label": "limit"}]
    assert "no item 'z'" in p.refused("items_label", labels=labels)
    assert "edit" not in p.call("items_remove", search="nowhere")
    assert p.snapshot() == before

    p.stack.cartal("items", "label", p.project, "--search", "credit", "--as", "limit")
    assert p.ids(label=["limit"]) == ["a", "b", "e"]
    p.stack.cartal("items", "requeue", p.project, "d", "e")
    assert p.served("ana") == ["d", "a"] and p.ids(state="unlabeled") == ["a", "d", "e"]
    assert "only the latest" in p.refused("edit_undo", edit=1)
    p.call("edit_undo", edit=2)
    p.vote("owner", final=True, b="other")
    assert "1 votes or suggestions have changed since" in p.call("edit_undo")["notice"]
    p.call("retract", annotator="owner", ids=["b"])
    assert p.snapshot() == before


def test_scores_are_set_and_have_no_classes(editor):
    p = editor(numbered(2), task="regress")
    p.stack.cartal("items", "label", p.project, "i0", "--as", "-0.5")
    assert p.labels() == {"i0": "-0.5", "i1": None}
    assert "not a number" in p.refused("items_label", **{"as": "high", "all": True})
    assert "no classes" in p.refused("classes_remove", classes=["-0.5"])


def test_a_retry_is_the_same_edit(editor):
    p = editor(numbered(3))
    body = {"project": p.project, "ids": ["i0"]}
    first, second = (
        p.stack.request("POST", "/v1/items_remove", body, headers={"Idempotency-Key": "k"})
        for _ in range(2)
    )
    assert first.json == second.json == {"edit": 1, "changed": 1, "summary": "removed 1 item"}


def test_corrections_from_a_file(editor, tmp_path):
    metadata = {"n": 3, "ratio": 0.1, "tags": ["x"], "gone": "soon"}
    p = editor([*numbered(2, metadata=metadata), {"id": "sum", "text": "=1+1"}])
    p.vote("ana", i0="a")
    before = p.snapshot()
    for name in "all.csv", "all.jsonl", "all.xlsx":
        p.stack.cartal("export", p.project, "-o", tmp_path / name)
        assert p.stack.json("items", "edit", p.project, tmp_path / name)[0]["changed"] == 0, name

    fixes = tmp_path / "fixes.csv"
    fixes.write_text("id,text,gone,new\ni0,a better text,,yes\nunknown,x,,\n")
    assert "no item 'unknown'" in p.stack.run("items", "edit", p.project, fixes).stderr
    fixes.write_text("id,text,gone,new\ni0,a better text,,yes\ni1,,stays,\n")
    p.stack.cartal("items", "edit", p.project, fixes)
    first, second, _ = p.pages("export", "items")
    assert (first["text"], first["label"]) == ("a better text", "a")
    assert first["metadata"] == {"n": 3, "ratio": 0.1, "tags": ["x"], "new": "yes"}
    assert (second["text"], second["metadata"]["gone"]) == ("text number 1", "stays")

    again = p.call("import", items=[{"id": i, "text": "a better text"} for i in ("i0", "copy")])
    assert (again["unchanged"], again["duplicates"]) == (1, 1)
    p.call("items_remove", ids=["copy"])
    assert "blank" in p.refused("items_edit", items=[{"id": "i0", "text": " "}])
    assert "twice" in p.refused("items_edit", items=[{"id": "i0"}, {"id": "i0"}])
    p.call("edit_undo")
    p.call("edit_undo")
    assert p.pages("export", "items")[:3] == before[0]


def test_a_finished_set_comes_back_without_our_columns(editor, tmp_path):
    p = editor(
        [*numbered(3), {"id": "own", "text": "own", "metadata": {"confidence": "low"}}],
        task="multilabel",
    )
    p.vote("ana", i0=["a"], i1=["a", "b"], i2=["b"], own=["b"])
    done = p.stack.run("export", p.project, "--complete", "--label", "a")
    assert [json.loads(line)["label"] for line in done.stdout.splitlines()] == [["a"], ["a", "b"]]
    assert "2 of those rows" in done.stderr
    assert p.call("export_complete")["items"][0]["label"] == ["a"]
    p.stack.cartal("export", p.project, "--complete", "-o", tmp_path / "all.csv")
    (back,) = p.stack.json("items", "edit", p.project, tmp_path / "all.csv")
    assert back["changed"] == 0 and "not stored" in back["notice"]
    assert p.call("items_edit", items=[{"id": "i0", "metadata": {"split": "dev"}}])["changed"] == 1


def test_sources_and_questions_count_what_is_left(editor):
    p = editor(numbered(3))
    p.call("suggest", source="m", suggestions=[{"id": f"i{i}", "label": "a"} for i in range(3)])
    p.vote("boss", final=True, i0="a", i1="a, b")
    p.call("questions_set", test=["i0", "i1"])
    assert "1 of the questions" in p.call("items_requeue", ids=["i0"])["notice"]
    p.call("items_remove", ids=["i2"])
    assert p.call("status")["sources"][0]["items"] == 2
    p.call("edit_undo")
    assert p.call("status")["sources"][0]["items"] == 3
    refused = p.stack.run("classes", "split", p.project, "a, b", "--into", "a, b,c")
    assert "has a comma" in refused.stderr


def test_rounds_see_edits(editor):
    truth = make_truth(60)
    p = editor([{"id": id, "text": text} for id, (text, _) in truth.items()])
    ids = list(truth)
    p.vote("ana", **{id: truth[id][1] for id in ids[:30]})

    def picks(*options):
        return [row["id"] for row in p.stack.json("round", p.project, *options)]

    search = ("--strategy", "relevance", "--target", "birds", "-n", 30)
    last = picks(*search)[-1]
    p.call("items_edit", items=[{"id": last, "text": "robin crow finch heron eagle owl swan"}])
    assert picks(*search)[0] == last, "from the worker's cache it would still be last"
    p.call("items_edit", items=[{"id": last, "metadata": {"kind": "odd"}}])
    assert picks("--where", "kind=odd") == [last]

    p.call("items_remove", ids=[last])
    assert last not in [row["id"] for row in p.stack.json("export", p.project, "--round", 1)]
    assert last not in p.served("bo") and len(picks("-n", 30)) == 29
    p.call("items_remove", all=True)
    assert picks() == [] and p.served("bo") == []
    p.call("edit_undo")
    assert len(p.served("bo")) == 29
