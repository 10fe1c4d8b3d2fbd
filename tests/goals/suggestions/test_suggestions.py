"""Suggestions in the store, in rounds and in the finished set."""

import random

from tests.support.study import TOPICS, Study, make_truth

NEXT_TOPIC = dict(zip(TOPICS, [*TOPICS][1:] + [*TOPICS][:1], strict=True))


def suggest(run, labels, source="bot"):
    listed = [{"id": i, "label": label} for i, label in labels.items()]
    return run.call("suggest", source=source, suggestions=listed)


def true_labels(run):
    return {i: label for i, (_, label) in run.truth.items()}


def mistaken(run):
    """Wrong wherever a text starts with one of a few words."""
    words = {word for topic in TOPICS.values() for word in topic[:2]}
    return {
        i: NEXT_TOPIC[label] if text.split()[0] in words else label
        for i, (text, label) in run.truth.items()
    }


def finished(run):
    return {row["id"]: row["label"] for row in run.export()}


def share_right(run, labels):
    return sum(labels[i] == label for i, (_, label) in run.truth.items()) / len(run.truth)


def refusal(run, **params):
    reply = run.stack.request("POST", "/v1/suggest", {"project": run.project, **params})
    assert 400 <= reply.status < 500
    return reply.message


def test_suggestions_are_no_votes_and_can_be_dropped(study):
    run = study(60)
    guesses = mistaken(run)
    assert suggest(run, guesses) == {"source": "bot", "changed": 60, "items": 60}
    assert suggest(run, guesses)["changed"] == 0
    status = run.call("status")
    assert (status["labeled"], status["unlabeled"], status["classes"]) == (0, 60, [])
    assert run.call("votes")["votes"] == []
    assert finished(run) == guesses
    run.settle()
    predicted = run.call("predict", ids=list(guesses))["predictions"]
    assert [p["label"] for p in predicted] == list(guesses.values())
    assert len(run.call("next", annotator="ana", n=100)["items"]) == 60

    suggest(run, true_labels(run), "other")
    run.stack.cartal("suggest", run.project, "--source", "bot", "--drop")
    assert [s["source"] for s in run.call("status")["sources"]] == ["other"]
    assert finished(run) == true_labels(run)
    assert "no source" in refusal(run, source="bot", drop=True)


def test_a_bad_suggestion_changes_nothing(study):
    run = study(5, settings={"classes": list(TOPICS), "closed": True})
    for bad, cause in [
        ({"id": "nobody", "label": "fruit"}, "no item 'nobody'"),
        ({"id": "0-1", "label": "cars"}, "not one of the project's classes"),
        ({"id": "0-1", "label": ["fruit", "tools"]}, "item '0-1'"),
        ({"id": "0-1", "label": "fruit", "confidence": 80}, "confidence"),
        ({"id": "0-1", "probabilities": {"fruit": 0.9, "tools": 0.9}}, "add up to 1.8"),
        ({"id": "0-1", "probabilities": {"fruit": "high"}}, "no number"),
        ({"id": "0-1", "lable": "fruit"}, "not 'lable'"),
        ("fruit", "suggestion 2"),
    ]:
        good = {"id": "0-0", "label": "fruit"}
        assert cause in refusal(run, source="bot", suggestions=[good, bad])
    assert "sources" not in run.call("status")


def test_people_get_the_mistakes_and_the_rest_is_mended(study):
    run = study(600, settings={"retrain_every": 20})
    guesses = mistaken(run)
    suggest(run, guesses)
    run.work(until=lambda _: len(run.answered) >= 60, n=20)
    caught = sum(guesses[i] != run.truth[i][1] for i in run.answered)
    assert caught / 60 > 1.5 * (1 - share_right(run, guesses))
    assert share_right(run, finished(run)) > share_right(run, guesses) + 0.1


def test_each_source_counts_as_far_as_labels_bear_it_out(study):
    rng = random.Random(0)
    # The texts tell nothing, so all that is known comes from the sources.
    truth = {str(i): (f"w{i} x{rng.random()}", rng.choice(list(TOPICS))) for i in range(400)}
    run = study(0, truth, {"classes": list(TOPICS), "retrain_every": 0})
    for source in "ab":
        suggest(run, {i: rng.choice(list(TOPICS)) for i in truth}, source)
    suggest(run, {i: label.upper() for i, label in true_labels(run).items()}, "other names")
    run.answer(list(truth)[:80])
    assert share_right(run, finished(run)) > 0.97


def test_a_useless_source_changes_no_label(study):
    run = study(300, noise=0.3, settings={"retrain_every": 0})
    run.answer(list(run.truth)[:50])
    before, rng = run.export(), random.Random(1)
    suggest(run, {i: rng.choice(list(TOPICS)) for i in run.truth})
    assert run.export() == before


def test_rounds_follow_a_models_probabilities(study):
    run = study(300)
    doubted = set(list(run.truth)[:30])
    chances = {i: 0.52 if i in doubted else 0.97 for i in run.truth}
    listed = [
        {"id": i, "probabilities": {label: chances[i], NEXT_TOPIC[label]: 1 - chances[i]}}
        for i, label in true_labels(run).items()
    ]
    run.call("suggest", source="mine", suggestions=listed)
    run.settle()
    served = {item["id"] for item in run.call("next", annotator="ana", n=20)["items"]}
    assert len(served & doubted) >= 18


def test_several_labels(study):
    run = study(60, settings={"task": "multilabel"})
    guesses = {i: sorted({label, "birds"}) for i, label in true_labels(run).items()} | {"0-0": []}
    suggest(run, guesses)
    as_lists = {i: [x] if isinstance(x, str) else x for i, x in finished(run).items()}
    assert as_lists == guesses


def test_status_counts_only_random_draws_also_in_a_copy(study, tmp_path):
    run = study(200, settings={"retrain_every": 0})
    guesses = mistaken(run)
    drawn = [item["id"] for item in run.call("next", annotator="ana", n=40)["items"]]
    run.answer(drawn[:20])
    suggest(run, guesses)
    run.answer(drawn[20:] + [i for i in run.truth if i not in drawn][:30])
    right = sum(guesses[i] == run.truth[i][1] for i in drawn)
    expected = {"source": "bot", "items": 200, "checked": 40, "right": right}
    assert run.call("status")["sources"] == [{**expected, "accuracy": right / 40}]
    assert "accuracy" in run.stack.cartal("status", run.project)

    run.stack.cartal("backup", run.project, "-o", tmp_path / "p.cartal")
    run.stack.cartal("restore", tmp_path / "p.cartal", "--as", "copy")
    assert run.stack.call("status", project="copy")["sources"] == run.call("status")["sources"]
    assert run.stack.json("export", "copy", "--complete") == run.export()


def test_likeliest_is_withheld_on_a_share_and_can_be_turned_off(study):
    run = study(300)
    run.answer(list(run.truth)[:60])
    run.stack.cartal("round", run.project)
    items = run.call("next", annotator="ana", n=100)["items"]
    shown = [item for item in items if "likeliest" in item]
    assert 55 < len(shown) < 97
    assert sum(run.truth[item["id"]][1] in item["likeliest"] for item in shown) > 0.9 * len(shown)
    run.stack.cartal("project", "set", run.project, "--likeliest", "off")
    assert not any("likeliest" in item for item in run.call("next", annotator="bo", n=50)["items"])


def test_the_certificate_covers_the_result_and_its_audit_shows_no_classes(shared_stack):
    run = Study(shared_stack, make_truth(1500), "audited", retrain_every=25)
    suggest(run, dict(list(mistaken(run).items())[:1000]))
    run.call("project_set", goal="accuracy=0.9")
    run.work(until=lambda goal: goal["phase"] == "auditing")
    [before] = run.call("status")["sources"]
    items = run.call("next", annotator="ana", n=20)["items"]
    run.answer([item["id"] for item in items if "likeliest" in item])
    assert run.call("status")["sources"] == [before]
    run.answer([item["id"] for item in items if "likeliest" not in item])
    assert run.work()["low"] >= 0.9
    assert run.call("status")["sources"][0]["checked"] > before["checked"]
    certified = finished(run)
    assert share_right(run, certified) >= 0.9
    suggest(run, dict.fromkeys(list(run.truth)[:1000], "fruit"))
    assert finished(run) == certified
