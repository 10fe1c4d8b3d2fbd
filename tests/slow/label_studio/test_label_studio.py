"""Both set-ups of docs/label-studio.md, step by step."""

import json
import math
from itertools import pairwise
from urllib.parse import quote

import pytest

from tests.support.label_studio import CONFIG, ITEMS, TEXTS, labels, result, tone_of
from tests.support.stack import wait_for


def annotate(studio, task, chosen, **fields):
    body = {"result": chosen, **fields}
    return studio("POST", f"/api/tasks/{task['id']}/annotations/", body)["id"]


def test_as_a_backend(studio, start_stack):
    stack = start_stack("--behind-proxy")
    token = stack.cartal("token", "create", "--role", "admin", "--project", "tone").strip()
    project = studio("POST", "/api/projects/", {"title": "backend", "label_config": CONFIG})["id"]
    backend = studio(
        "POST",
        "/api/ml/",
        {
            "project": project,
            "title": "cartal",
            "url": f"{stack.url}/label-studio/tone",
            "auth_method": "BASIC_AUTH",
            "basic_auth_user": "cartal",
            "basic_auth_pass": token,
        },
    )
    assert backend["state"] == "CO", backend
    (hook,) = studio("GET", f"/api/webhooks/?project={project}")
    headers = {"Authorization": f"Bearer {token}"}
    studio("PATCH", f"/api/webhooks/{hook['id']}/", {"headers": headers})

    studio("POST", f"/api/projects/{project}/import", [{"data": {"body": t}} for t in TEXTS])
    wait_for(lambda: stack.json("status", "tone")[0]["items"] == len(TEXTS))
    tasks = studio.tasks(project)

    def predict():
        action = f"/api/dm/actions?project={project}&id=retrieve_tasks_predictions"
        studio("POST", action, {"selectedItems": {"all": True, "excluded": []}})
        return [max(t["predictions"], key=lambda p: p["id"]) for t in studio.tasks(project)]

    assert {p["model_version"] for p in predict()} == {"cartal"}

    made = [annotate(studio, t, result(tone_of(t["data"]["body"]))) for t in tasks[:16]]
    annotate(studio, tasks[16], [], was_cancelled=True)
    wait_for(lambda: labels(stack, "tone") == {text: tone_of(text) for text in TEXTS[:16]})
    stack.call("round_wait", token, timeout=60)
    predictions = predict()
    assert [p["result"] for p in predictions[16:]] == [result(tone_of(t)) for t in TEXTS[16:]]
    assert all(0 <= p["score"] <= 1 for p in predictions)

    studio("PATCH", f"/api/annotations/{made[0]}/", {"result": result("mild")})
    wait_for(lambda: labels(stack, "tone")[TEXTS[0]] == "mild")
    studio("DELETE", f"/api/annotations/{made[0]}/")
    wait_for(lambda: TEXTS[0] not in labels(stack, "tone"))

    studio("POST", f"/api/ml/{backend['id']}/train", {})
    wait_for(lambda: not all(r["automatic"] for r in stack.call("rounds", token)["rounds"]))
    assert studio.key not in stack.log()


def test_pushing_batches(studio, stack, tmp_path):
    stack.call("project_create", project="push", classes=["harsh", "mild", "<a & b>"])
    stack.call("import", project="push", items=ITEMS)
    personal_token = studio("POST", "/api/token/", {})["token"]

    def sync(key):
        options = ["--url", studio.url, "--api-key", key, "-n", 6, "--once"]
        return stack.json("label-studio", "push", *options)[0]

    def chosen(name):
        return result(name, from_name="label", to_name="text")

    first = sync(personal_token)
    project = first["into"]
    assert first == {"into": project, "pulled": 0, "pushed": 6, "open": 6}
    assert sync(studio.key) == {**first, "pushed": 0}
    offered = studio("GET", f"/api/projects/{project}/")["parsed_label_config"]["label"]["labels"]
    assert offered == ["harsh", "mild", "<a & b>"]

    tasks = studio.tasks(project)
    texts = [task["data"]["text"] for task in tasks]
    made = [annotate(studio, task, chosen(tone_of(task["data"]["text"]))) for task in tasks[:3]]
    annotate(studio, tasks[3], [], was_cancelled=True)
    assert sync(personal_token) == {"into": project, "pulled": 3, "pushed": 4, "open": 6}
    assert labels(stack, "push") == {text: tone_of(text) for text in texts[:3]}
    assert len({task["data"]["item_id"] for task in studio.tasks(project)}) == 10

    # From here on it runs by itself, and asks only for what has changed.
    with stack.background(
        "label-studio",
        "push",
        "--url",
        studio.url,
        "--api-key",
        studio.key,
        "-n",
        6,
        "--interval",
        0.2,
    ) as running:
        assert "6 open" in running.stdout.readline()
        studio("PATCH", f"/api/annotations/{made[0]}/", {"result": chosen("<a & b>")})
        studio("DELETE", f"/api/annotations/{made[1]}/")
        expected = {texts[0]: "<a & b>", texts[2]: tone_of(texts[2])}
        wait_for(lambda: labels(stack, "push") == expected)

    export = tmp_path / "export.json"
    export.write_text(json.dumps(studio("GET", f"/api/projects/{project}/export?exportType=JSON")))
    stack.cartal("import", "exported", export)
    assert labels(stack, "exported") == expected

    refused = stack.run("label-studio", "push", "--url", studio.url, "--api-key", "wrong", "--once")
    assert (refused.returncode, "401" in refused.stderr) == (1, True)


class Connected:
    """A project in Label Studio with a local cartal as its backend."""

    def __init__(self, studio, stack, name, config=CONFIG):
        self.studio = studio
        self.id = studio("POST", "/api/projects/", {"title": name, "label_config": config})["id"]
        backend = {"project": self.id, "title": "Picks", "url": f"{stack.url}/label-studio/{name}"}
        assert studio("POST", "/api/ml/", backend)["state"] == "CO"
        stack.call("project_set", project=name, retrain_every=0)

    def add(self, tasks):
        self.studio("POST", f"/api/projects/{self.id}/import", tasks)

    def act(self, action, **body):
        everything = {"selectedItems": {"all": True, "excluded": []}, **body}
        return self.studio("POST", f"/api/dm/actions?project={self.id}&id={action}", everything)

    def by_score(self):
        """The Data Manager's rows, sorted by its column "Prediction score"."""
        query = quote(json.dumps({"ordering": ["tasks:predictions_score"]}))
        return self.studio("GET", f"/api/tasks/?project={self.id}&page_size=100&query={query}")[
            "tasks"
        ]


@pytest.mark.parametrize("may_call_back", [True, False])
def test_tasks_come_in_cartals_order_round_after_round(
    studio, start_stack, monkeypatch, may_call_back
):
    if not may_call_back:
        monkeypatch.setenv("LABEL_STUDIO_URL", f"{studio.url}/nothing-here")
    stack = start_stack()
    project = Connected(studio, stack, "order")
    project.add([{"data": {"body": text}} for text in TEXTS])
    wait_for(lambda: stack.json("status", "order")[0]["items"] == len(TEXTS))
    tasks, orders = studio.tasks(project.id), []
    for first, end in [(0, 6), (6, 14)]:
        for task in tasks[first:end]:
            annotate(studio, task, result(tone_of(task["data"]["body"])))
        wait_for(lambda end=end: len(labels(stack, "order")) == end)
        stack.call("round_start", project="order", strategy="margin")
        stack.call("round_wait", project="order", timeout=60)
        project.act("retrieve_tasks_predictions")

        rows = project.by_score()
        texts = [row["data"]["body"] for row in rows]
        wanted = [
            p["score"] for p in stack.call("predict", project="order", texts=texts)["predictions"]
        ]
        shown = [row["predictions_score"] for row in rows]
        assert shown == pytest.approx([0.5 - math.atan(each) / math.pi for each in wanted])
        assert all(a >= b - 1e-9 for a, b in pairwise(wanted))
        orders.append(texts)

        served = project.act("next_task", ordering=["tasks:predictions_score"])
        assert served["data"]["body"] == next(text for text in texts if text in TEXTS[end:])
        assert served["predictions"][0]["result"][0]["type"] == "choices"
    assert orders[0] != orders[1]
    if may_call_back:
        assert min(row["total_predictions"] for row in project.by_score()) == 1


@pytest.mark.parametrize("may_call_back", [True, False])
def test_imported_annotations_arrive(studio, start_stack, monkeypatch, may_call_back):
    if not may_call_back:
        monkeypatch.setenv("LABEL_STUDIO_URL", f"{studio.url}/nothing-here")
    stack = start_stack()
    project = Connected(studio, stack, "imported")
    project.add(
        [{"data": {"body": t}, "annotations": [{"result": result(tone_of(t))}]} for t in TEXTS[:20]]
    )
    wait_for(lambda: stack.json("status", "imported")[0]["items"] == 20)
    if not may_call_back:
        project.act("retrieve_tasks_predictions")
    wait_for(lambda: labels(stack, "imported") == {text: tone_of(text) for text in TEXTS[:20]})
    studio("DELETE", f"/api/annotations/{studio.tasks(project.id)[0]['annotations'][0]['id']}/")
    wait_for(lambda: len(labels(stack, "imported")) == 19)


def test_tasks_past_8_mib_get_their_predictions(studio, stack):
    """Few and long, since Label Studio is slow to store each prediction."""
    project = Connected(studio, stack, "long")
    project.add([{"data": {"body": f"{n} {'long words ' * 4200}"}} for n in range(200)])
    wait_for(lambda: stack.json("status", "long")[0]["items"] == 200, seconds=120)
    project.act("retrieve_tasks_predictions")
    assert studio("GET", f"/api/projects/{project.id}/")["total_predictions_number"] == 200


def test_a_nested_key_nested_choices_and_choices_of_regions(studio, stack):
    config = """<View><Labels name="spans" toName="t"><Label value="X"/></Labels>
      <Text name="t" value="$doc.body"/>
      <Choices name="sure" toName="t" perRegion="true"><Choice value="yes"/></Choices>
      <Choices name="topic" toName="t" allowNested="true">
        <Choice value="help"><Choice value="login"/></Choice><Choice value="praise"/>
      </Choices></View>"""
    stack.call("project_create", project="nested", classes=["help/login", "praise"])
    stack.call("import", project="nested", items=ITEMS[:1])
    project = studio("POST", "/api/projects/", {"title": "nested", "label_config": config})["id"]
    studio("POST", f"/api/projects/{project}/import", [{"data": {"doc": {"body": 1984}}}])
    options = ["--url", studio.url, "--api-key", studio.key, "--into", project, "-n", 2, "--once"]
    stack.cartal("label-studio", "nested", *options)
    for task in studio.tasks(project):
        annotate(studio, task, result(["help", "login"], from_name="topic", to_name="t"))
    stack.cartal("label-studio", "nested", *options)
    assert labels(stack, "nested") == {"1984": "help/login", TEXTS[0]: "help/login"}


def test_a_long_name_and_a_class_that_comes_later(studio, stack):
    name = "n" * 60
    stack.call("project_create", project=name, classes=["harsh", "mild"])
    stack.call("import", project=name, items=ITEMS)
    options = ["--url", studio.url, "--api-key", studio.key, "-n", 2, "--once"]
    project = stack.json("label-studio", name, *options)[0]["into"]
    annotate(studio, studio.tasks(project)[0], result("mild", from_name="label", to_name="text"))
    stack.cartal("project", "set", name, "--classes", "harsh,mild,unclear")
    assert stack.json("label-studio", name, *options)[0]["into"] == project
    offered = studio("GET", f"/api/projects/{project}/")["parsed_label_config"]["label"]["labels"]
    assert offered == ["harsh", "mild", "unclear"]
