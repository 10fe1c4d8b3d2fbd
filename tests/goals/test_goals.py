"""A goal, from the first answer to a certificate, and what voids one."""

from tests.support.study import Study, make_truth

ACCURACY = {"goal": "accuracy=0.9"}


def share_right(run, rows):
    return sum(row["label"] == run.truth[row["id"]][1] for row in rows) / len(rows)


def test_a_certificate_covers_the_export(study):
    run = study(1500, noise=0.04, off_topic=0.15, settings=ACCURACY)
    goal = run.work()
    rows = run.export()
    assert 0.9 <= goal["low"] <= goal["estimate"] <= 1
    assert goal["audited"] > 0 and len(goal["curve"]) > 1
    assert len(run.answered) < 500
    assert len(rows) == 1500 and share_right(run, rows) >= 0.9
    assert {r["id"] for r in rows if r["label_source"] == "person"} >= set(run.answered)
    guessed = [row for row in rows if row["label_source"] == "model"]
    assert sum(row["out_of_scope"] and row["label"] is None for row in guessed) > 100
    assert run.call("status")["advice"].startswith("stop")
    assert run.call("next", annotator="ana")["goal_met"]
    assert run.call("status")["labeled"] < 500, "a model's label is no vote"

    # Further answers leave the frozen labels as they were audited.
    further = [row["id"] for row in guessed[:200]]
    run.answer(further)
    run.call("round_wait", round=run.call("round_start")["round"])
    assert run.settle()["met"]
    assert [row for row in run.export() if row["label_source"] == "model"] == guessed[200:]


def test_random_labels_are_never_certified_early(study):
    run = study(300, noise=1, settings=ACCURACY)
    run.work()
    assert share_right(run, run.export()) >= 0.9
    assert len(run.answered) > 240


def test_an_import_voids_the_certificate(study):
    run = study(800, settings=ACCURACY)
    first = run.work()
    assert "certificate is void" in run.add(make_truth(400, seed=1))["notice"]
    voided = run.call("status")["goal"]
    assert not voided["met"] and "items were added" in voided["note"]
    again = run.work()
    assert again["audits"] > first["audits"] and "note" not in again
    assert len(run.export()) == 1200


def test_a_withdrawn_answer_is_asked_for_again(study):
    run = study(800, settings=ACCURACY)
    audits = run.work()["audits"]
    first = run.answered[0]
    assert "void" in run.call("retract", annotator="ana", ids=[first])["notice"]
    assert not run.settle()["met"]
    assert [item["id"] for item in run.call("next", annotator="ana")["items"]] == [first]
    run.answer([first])
    assert (run.settle()["met"], run.settle()["audits"]) == (True, audits)


def test_an_abandoned_draw_is_waited_for(study):
    run = study(800, settings=ACCURACY)
    run.work(until=lambda goal: goal["phase"] == "auditing", n=10)
    held = run.call("next", annotator="ben", n=8)["items"]
    assert all(set(item) - {"likeliest"} == {"id", "text"} for item in held), (
        "the audit is unmarked"
    )
    run.answer([item["id"] for item in run.call("next", annotator="ana", n=200)["items"]])
    assert run.settle()["audited"] < 8
    run.call("release", annotator="ben")
    assert run.work(n=8)["audits"] == 1
    assert {item["id"] for item in held} <= set(run.answered)


def test_several_labels_must_all_be_right(study):
    truth = {
        i: (text, sorted({topic, *(["old"] if "old" in text.split() else [])}))
        for i, (text, topic) in make_truth(900).items()
    }
    run = study(0, truth=truth, settings={"task": "multilabel", **ACCURACY})
    run.work()
    rows = [
        row | {"label": [row["label"]] if isinstance(row["label"], str) else row["label"]}
        for row in run.export()
    ]
    assert share_right(run, rows) >= 0.9 and len(run.answered) < 700


def test_screening_stops_at_its_recall(study):
    run = study(1200, weights=(1, 8, 8), settings={"goal": "recall=0.8", "target": "fruit"})
    goal = run.work(n=40)
    wanted = {i for i, (_, topic) in run.truth.items() if topic == "fruit"}
    assert goal["low"] >= 0.8 and len(wanted & set(run.answered)) >= 0.8 * len(wanted)
    assert len(run.answered) < 700


def test_a_certificate_survives_a_restart_and_a_backup(start_stack, tmp_path):
    stack = start_stack()
    run = Study(stack, make_truth(600), **ACCURACY)
    goal, rows = run.work(), run.export()
    stack.cartal("backup", "p", "-o", tmp_path / "p.cartal")
    stack.stop()
    run.stack = type(stack)(stack.home)
    try:
        assert (run.settle(), run.export()) == (goal, rows)
        run.stack.cartal("restore", tmp_path / "p.cartal", "--as", "copy")
        run.project = "copy"
        assert (run.settle(), run.export()) == (goal, rows)
    finally:
        run.stack.stop()


def test_a_goal_that_cannot_be_is_refused(shared_stack):
    shared_stack.cartal("project", "create", "refusals", "--class", "a", "--class", "b")
    shared_stack.cartal("project", "create", "scored", "--task", "regress")
    for project, options, words in [
        ("refusals", ["--goal", "accuracy=95"], "such as 0.95"),
        ("refusals", ["--goal", "f1=0.9"], "accuracy=SHARE"),
        ("refusals", ["--goal", "recall=0.9"], "--target"),
        ("refusals", ["--goal", "recall=0.9", "--target", "c"], "not one of"),
        ("scored", ["--goal", "accuracy=0.9"], "needs classes"),
    ]:
        refused = shared_stack.run("project", "set", project, *options)
        assert refused.returncode == 2 and words in refused.stderr
        assert "goal" not in shared_stack.call("status", project=project)


def test_a_goal_says_why_its_rounds_fail(study, tmp_path):
    run = study(30, settings={"encoder": str(tmp_path), **ACCURACY})
    run.settle()
    assert "the last one failed" in run.call("status")["advice"]


def test_a_finished_set_that_comes_back_brings_only_peoples_labels(study, tmp_path):
    run = study(120)
    run.answer(list(run.truth)[:30])
    path = tmp_path / "finished.csv"
    run.stack.cartal("export", run.project, "--complete", "-o", path)
    path.write_text(path.read_text().replace(",model,", ",person,", 2))
    back = run.stack.run("label", run.project, path, "--annotator", "ben")
    assert "left out 88 labels whose label_source is model" in back.stderr
    assert run.call("status")["labeled"] == 32
    copy = f"{run.project}-copy"
    assert "left out 88 labels" in run.stack.run("import", copy, path).stderr
    status = run.stack.call("status", project=copy)
    assert (status["items"], status["labeled"]) == (120, 32)


def test_a_tied_draw_stops_the_audit_and_is_named(study):
    run = study(800, settings=ACCURACY)
    run.work(until=lambda goal: goal["phase"] == "auditing", n=10)
    tied = [item["id"] for item in run.call("next", annotator="ana", n=5)["items"]]
    run.answer(tied)
    run.call("label", annotator="ben", labels=[{"id": i, "label": "odd"} for i in tied])
    while run.settle() and (reply := run.call("next", annotator="ana", n=25))["items"]:
        run.answer([item["id"] for item in reply["items"]])
    assert len(run.answered) < 400
    assert "its votes tie" in reply["notice"] and reply["notice"] in run.call("status")["advice"]
    rulings = [{"id": i, "label": run.truth[i][1]} for i in tied]
    run.call("label", annotator="owner", final=True, labels=rulings)
    assert run.work()["audits"] == 1


def test_no_certificate_leaves_rows_without_a_label(study):
    run = study(150, weights=(1, 0, 0), settings=ACCURACY)
    run.work(n=50)
    assert all(row["label"] for row in run.export())


def test_a_search_goes_on_before_its_first_find(study):
    run = study(200, settings={"goal": "recall=0.9", "target": "birds"})
    run.answer([i for i, (_, label) in run.truth.items() if label != "birds"][:25])
    run.settle()
    assert run.call("rounds", limit=1)["rounds"][0]["state"] == "done"


def test_many_copies_of_a_text_do_not_swamp_a_split(study):
    run = study(400)
    first = list(run.truth.values())[:5]
    run.add({f"copy-{k}-{i}": row for k, row in enumerate(first) for i in range(120)})
    run.answer([item["id"] for item in run.call("next", annotator="ana", n=300)["items"]])
    parts = [row["split"] for row in run.export("--split", "80,10,10")]
    assert 70 <= parts.count("dev") <= 130 and 50 <= parts.count("test") <= 130
