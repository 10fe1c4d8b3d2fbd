"""cartal as Label Studio's backend, with the requests that Label Studio would send."""

import math
import random

import pytest

from cartal import Client
from tests.support.label_studio import CONFIG, ITEMS, TEXTS, labels, result, tone_of
from tests.support.stack import wait_for

LS_PROJECT = {"id": 3, "label_config": CONFIG, "created_at": "2026-01-05T09:00:00.000000Z"}


def task(number, **data):
    return {"id": number + 1, "project": 3, "data": {"body": TEXTS[number], **data}}


def annotated(number, label, annotation=None, minute=0, action="ANNOTATION_CREATED", **fields):
    return {
        "action": action,
        "task": task(number),
        "annotation": {
            "id": annotation or 100 + number,
            "task": number + 1,
            "completed_by": 2,
            "updated_at": f"2026-01-05T10:{minute:02}:00.000000Z",
            "result": result(label) if label else [],
            **fields,
        },
    }


def deleted(*annotations):
    return {"action": "ANNOTATIONS_DELETED", "annotations": [{"id": id} for id in annotations]}


class Backend:
    def __init__(self, stack, project):
        self.stack, self.project = stack, project

    def request(self, name, body):
        return self.stack.request("POST", f"/label-studio/{self.project}/{name}", body)

    def post(self, name, **body):
        reply = self.request(name, body)
        assert reply.status == 200, reply.body
        return reply.json

    def setup(self):
        return self.post("setup", project="3.1767603600", schema=CONFIG)["model_version"]

    def hook(self, event):
        return self.post("webhook", project=LS_PROJECT, **event)

    def predict(self, tasks):
        return self.post("predict", tasks=tasks, label_config=CONFIG)["results"]

    def call(self, op, **params):
        return self.stack.call(op, project=self.project, **params)

    def labels(self):
        return labels(self.stack, self.project)


@pytest.fixture
def backend(shared_stack):
    backend = Backend(shared_stack, "p")
    backend.setup()
    backend.call("project_set", retrain_every=0)
    yield backend
    backend.call("project_delete")


def test_a_deleted_annotation_is_traced_to_its_item(backend):
    created = annotated(0, "harsh", 41)
    updated = annotated(0, "mild", 41, minute=2, action="ANNOTATION_UPDATED")
    seen = []
    for event in [created, updated, created, deleted(41), updated]:
        backend.hook(event)
        seen.append(backend.labels().get(TEXTS[0]))
    assert seen == ["harsh", "mild", "mild", None, None]
    assert [item["text"] for item in backend.call("next", annotator="ana")["items"]] == [TEXTS[0]]
    history = [(e["kind"], e["label"]) for e in backend.call("history")["events"]]
    assert history == [("class", "harsh"), ("class", "mild"), ("retraction", None)]


@pytest.mark.parametrize("seed", range(3))
def test_neither_order_nor_repeats_change_the_outcome(backend, seed):
    rng = random.Random(seed)
    events, expected = [], {}
    for number in range(8):
        for minute in range(rng.randint(1, 3)):
            expected[TEXTS[number]] = rng.choice(["harsh", "mild"])
            events.append(annotated(number, expected[TEXTS[number]], minute=minute))
        if rng.random() < 0.3:
            events.append(deleted(100 + number))
            del expected[TEXTS[number]]
    for event in rng.sample(events * 2, 2 * len(events)):
        backend.hook(event)
    assert backend.labels() == expected


def test_tasks_find_their_items_by_id_or_by_text(backend):
    backend.call("import", items=ITEMS[:3])
    tasks = [task(0, item_id="s0"), task(1), task(5, item_id="s2"), task(6, item_id="own")]
    backend.hook({"action": "TASKS_CREATED", "tasks": [*tasks, {"id": 99, "data": {}}]})
    ids = {row["text"]: row["id"] for row in backend.stack.json("export", "p")}
    assert ids == {
        **{TEXTS[i]: f"s{i}" for i in range(3)},
        TEXTS[5]: "label-studio-3-6",
        TEXTS[6]: "own",
    }


def test_bulk_events_skips_and_second_opinions(backend):
    events = [
        annotated(0, "harsh"),
        annotated(0, "mild", 200, completed_by={"id": 7, "email": "b@example.com"}),
        annotated(1, "mild"),
        annotated(2, "harsh", was_cancelled=True),
    ]
    lists = {key: [event[key] for event in events] for key in ["task", "annotation"]}
    assert backend.hook({"action": "ANNOTATIONS_CREATED", **lists}) == {"changed": 3}
    assert backend.labels() == {TEXTS[1]: "mild"}
    (tie,) = backend.call("conflicts")["conflicts"]
    assert {vote["annotator"] for vote in tie["votes"]} == {"label-studio-2", "label-studio-7"}
    assert backend.call("progress", annotator="label-studio-2")["skips"] == 1
    assert backend.hook({"action": "TASKS_DELETED", "tasks": [{"id": 2}]}) == {"changed": 0}


def test_predictions_come_before_any_label_and_change_with_the_round(backend):
    backend.call("import", items=ITEMS)
    tasks = [task(21), {"id": 77, "data": {"body": "unknown and dreadful"}}, task(22)]
    version = backend.setup()
    before = backend.predict([*tasks, {"id": 78, "data": {"body": 5}}])
    assert [(p["model_version"], p["result"]) for p in before] == [(version, [])] * 4
    assert all(math.isfinite(p["score"]) for p in before)

    for number in range(16):
        backend.hook(annotated(number, tone_of(TEXTS[number])))
    job = backend.hook({"action": "START_TRAINING"})["job"]
    backend.call("round_wait")
    assert version != backend.setup() == job
    after = backend.predict(tasks)
    assert [p["result"] for p in after] == [result("mild"), result("harsh"), result("harsh")]
    assert {p["model_version"] for p in after} == {job}

    # Label Studio serves the lowest score first.
    backend.call("round_start", strategy="margin")
    picks = backend.call("round_wait")["picks"]
    scores = [p["score"] for p in backend.predict([{"data": {"body": p["text"]}} for p in picks])]
    assert scores == sorted(scores)
    assert 0 <= scores[0] < scores[-1] <= 1


def test_a_slow_round_holds_up_no_call(start_stack):
    stack = start_stack("--heartbeat-timeout", 600, workers=0)
    backend = Backend(stack, "p")
    backend.call("import", items=ITEMS)
    with stack.background("worker", "--connect", stack.endpoint):
        backend.call("round_start", count=5)
        picks = backend.call("round_wait")["picks"]
        can = stack.call("workers")["workers"][0]["can"]

    with Client(stack.endpoint) as slow_worker:
        backend.hook(annotated(0, "harsh"))
        wait_for(lambda: "job" in slow_worker.call("worker_poll", worker="slow", can=can))
        for minute in range(1, 51):
            backend.hook(annotated(0, ["harsh", "mild"][minute % 2], minute=minute))
            assert stack.request("GET", "/label-studio/p/health").json["status"] == "UP"
            assert backend.setup() == "round-1"
        assert backend.predict([task(1)])[0]["model_version"] == "round-1"
        batch = backend.call("next", annotator="ana", n=3)
        ranking = [pick["id"] for pick in picks if pick["id"] != "s0"]
        assert (batch["round"], [item["id"] for item in batch["items"]]) == (1, ranking[:3])
        states = [each["state"] for each in backend.call("rounds")["rounds"]]
        assert states == ["done", "running", "queued"]


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("setup", {}, "XML"),
        ("setup", {"schema": "<View><Image name='i' value='$i'/></View>"}, "<Choices>"),
        ("setup", {"schema": f'<!DOCTYPE View [<!ENTITY a "b">]>{CONFIG}'}, "DOCTYPE"),
        ("setup", {"schema": "<View>" * 5000}, "XML"),
        ("webhook", {"action": "ANNOTATION_CREATED"}, "Send payload"),
        ("train", {}, "health, setup, predict and webhook"),
    ],
)
def test_a_wrong_set_up_is_named(shared_stack, name, body, cause):
    assert cause in Backend(shared_stack, "wrong").request(name, body).message
    assert shared_stack.request("GET", "/v1/status?project=wrong").status == 404


def test_bodies_of_any_shape_are_survived(backend):
    rng = random.Random(0)
    oddities = [None, 1, -1.5, "", "x", [], [None], [[1]], {}, {"id": {}}, True]

    def mangle(value):
        if rng.random() < 0.12:
            return rng.choice(oddities)
        if isinstance(value, dict):
            return {key: mangle(each) for key, each in value.items()}
        return [mangle(each) for each in value] if isinstance(value, list) else value

    calls = [
        ("webhook", annotated(0, "harsh")),
        ("webhook", deleted(1, 2)),
        ("webhook", {"action": "TASKS_CREATED", "tasks": [task(1), task(2)]}),
        ("predict", {"tasks": [task(1)], "label_config": CONFIG}),
    ]
    for name, body in calls * 60:
        body = {key: mangle(value) for key, value in {**body, "project": LS_PROJECT}.items()}
        assert backend.request(name, body).status in (200, 400, 422), body
    assert "CRITICAL" not in backend.stack.log()


def test_the_mean_score_under_the_backends_title_is_the_latest(backend):
    (plain,) = backend.predict([task(1)])
    titled = {**LS_PROJECT, "id": 8, "model_version": "Picks", "total_predictions_number": 0}
    backend.post("webhook", action="PROJECT_UPDATED", project=titled)
    earlier = [{"model_version": "Picks", "score": 0.9}, {"model_version": "theirs", "score": 0.1}]
    call = {
        "project": "8.1",
        "label_config": CONFIG,
        "tasks": [{**task(1), "predictions": earlier}],
    }
    (again,) = backend.post("predict", **call)["results"]
    assert again["model_version"] == "Picks"
    assert (again["score"] + 0.9) / 2 == pytest.approx(plain["score"])

    imported = {**titled, "model_version": "theirs", "total_predictions_number": 1}
    backend.post("webhook", action="PROJECT_UPDATED", project=imported)
    assert backend.post("predict", **call)["results"] == [plain]


def test_annotations_come_with_a_call_for_predictions(backend):
    backend.hook({"action": "TASKS_CREATED", "tasks": [task(0)]})
    tasks = [{**task(0), "annotations": [annotated(0, "harsh")["annotation"]]}]
    backend.post("predict", project="3.1767603600", label_config=CONFIG, tasks=tasks)
    assert backend.labels() == {TEXTS[0]: "harsh"}
    backend.hook(deleted(100))
    assert backend.labels() == {}


def test_a_body_past_the_usual_limit_is_taken_in_slices(backend):
    tasks = [{**task(n % 20), "id": n + 1, "meta": "x" * 100_000} for n in range(90)]
    backend.hook({"action": "TASKS_CREATED", "tasks": tasks})
    assert backend.call("status")["items"] >= 20
    assert len(backend.predict(tasks)) == 90


@pytest.mark.parametrize(
    ("value", "data", "text"),
    [
        ("$doc.body", {"doc": {"body": "inner"}}, "inner"),
        ("$parts[1]", {"parts": ["a", "b"]}, "b"),
        ("$body", {"body": 1984}, "1984"),
        ("$title: $body.", {"title": "a", "body": "b"}, "a: b."),
    ],
)
def test_texts_and_choices_are_found_as_the_configuration_has_them(backend, value, data, text):
    config = f"""<View><Text name="t" value="{value}"/>
      <Choices name="sure" toName="t" perRegion="true"><Choice value="yes"/></Choices>
      <Choices name="q" toName="t" allowNested="true"><Choice value="a"><Choice value="b"/></Choice>
      </Choices></View>"""
    event = annotated(0, None, result=result(["a", "b"], from_name="q", to_name="t"))
    event["task"]["data"] = data
    backend.post("webhook", project={**LS_PROJECT, "label_config": config}, **event)
    assert backend.labels() == {text: "a/b"}


def test_no_choice_among_several_is_an_answer(shared_stack):
    backend, config = (
        Backend(shared_stack, "several"),
        CONFIG.replace("toName=", 'choice="multiple" toName='),
    )
    backend.post("setup", schema=config)
    backend.post("webhook", project={**LS_PROJECT, "label_config": config}, **annotated(0, None))
    assert [row["label"] for row in shared_stack.json("export", "several")] == [[]]
    backend.call("project_delete")
