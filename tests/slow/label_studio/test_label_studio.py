"""Both set-ups of docs/label-studio.md, step by step."""

import json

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

    assert {p["model_version"] for p in predict()} == {"round-0"}

    made = [annotate(studio, t, result(tone_of(t["data"]["body"]))) for t in tasks[:16]]
    annotate(studio, tasks[16], [], was_cancelled=True)
    wait_for(lambda: labels(stack, "tone") == {text: tone_of(text) for text in TEXTS[:16]})
    last = stack.call("round_wait", token, timeout=60)
    predictions = predict()
    assert {p["model_version"] for p in predictions} == {f"round-{last['round']}"}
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
