"""`cartal label-studio` against a mock of Label Studio's API."""

import json
import operator
import threading
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.label_studio import CONFIG, ITEMS, labels, result, tone_of
from tests.support.stack import wait_for

OPERATORS = {"equal": operator.eq, "greater": operator.gt}


def now():
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class Studio:
    """One project's worth of the API."""

    def __init__(self):
        self.project = {"id": 3, "title": "own", "label_config": CONFIG, "created_at": now()}
        self.tasks = []
        self.access = "first"
        self.failing = None

    def annotate(self, task, label):
        made = {"id": task["id"], "completed_by": 1, "updated_at": now(), "result": result(label)}
        task.update(annotations=[made], total_annotations=1, updated_at=now())

    def unannotate(self, task):
        task.update(annotations=[], total_annotations=0, updated_at=now())

    def list_tasks(self, query):
        found = self.tasks
        for each in json.loads(query["query"][0])["filters"]["items"]:
            column, passes = each["filter"].split(":")[2], OPERATORS[each["operator"]]
            found = [task for task in found if passes(task[column], each["value"])]
        return {"tasks": found[: int(query["page_size"][0])], "total": len(found)}

    def import_tasks(self, tasks):
        for task in tasks:
            self.tasks.append({**task, "id": len(self.tasks) + 1, "cancelled_annotations": 0})
            self.unannotate(self.tasks[-1])
        return {"task_count": len(tasks)}

    def answer(self, path, query, authorization, body):
        if path == "/api/token/refresh/":
            return 200, {"access": self.access}
        if authorization not in ("Token key", f"Bearer {self.access}"):
            return 401, {"detail": "Invalid token."}
        if path == self.failing:
            return 500, {}
        if path in ("/api/projects/", "/api/projects/3/") and body:
            self.project |= body
            return 201, self.project
        routes = {
            "/api/projects/": lambda: {"results": [self.project]},
            "/api/projects/3/": lambda: self.project,
            "/api/projects/3/import": lambda: self.import_tasks(body),
            "/api/tasks/": lambda: self.list_tasks(query),
        }
        return (200, routes[path]()) if path in routes else (404, {"detail": "Not found."})


@pytest.fixture
def studio():
    studio = Studio()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
            asked = url.path, parse_qs(url.query), self.headers["Authorization"], body
            status, reply = studio.answer(*asked)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_POST = do_PATCH = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        studio.options = ["--url", f"http://127.0.0.1:{server.server_port}/", "--api-key", "key"]
        yield studio
        server.shutdown()


@pytest.fixture
def server(shared_stack):
    shared_stack.call("project_create", project="p", retrain_every=0)
    shared_stack.call("import", project="p", items=ITEMS)
    yield shared_stack
    shared_stack.call("project_delete", project="p")


def sync(server, studio, n=4):
    (step,) = server.json("label-studio", "p", *studio.options, "--into", 3, "-n", n, "--once")
    return step["pulled"], step["pushed"], step["open"]


def test_batches_follow_the_ranking_until_the_pool_is_labeled(server, studio):
    ranking = [pick["id"] for pick in server.json("round", "p", "-n", len(ITEMS))]
    assert [sync(server, studio), sync(server, studio)] == [(0, 4, 4), (0, 0, 4)]
    while waiting := [task for task in studio.tasks if not task["annotations"]]:
        for task in waiting:
            studio.annotate(task, tone_of(task["data"]["body"]))
        assert sync(server, studio)[0] == 4
    assert [task["data"]["item_id"] for task in studio.tasks] == ranking
    assert labels(server, "p") == {item["text"]: tone_of(item["text"]) for item in ITEMS}
    assert server.call("status", project="p")["leased"] == 0


def test_changes_and_deletions_come_back_and_push_nothing_twice(server, studio):
    sync(server, studio)
    first, second = studio.tasks[:2]
    studio.annotate(first, "harsh")
    studio.annotate(second, "harsh")
    assert sync(server, studio, n=0) == (2, 0, 2)
    studio.annotate(first, "mild")
    studio.unannotate(second)
    assert sync(server, studio, n=20) == (2, 17, 20)
    assert labels(server, "p") == {first["data"]["body"]: "mild"}
    assert len({task["data"]["item_id"] for task in studio.tasks}) == len(studio.tasks)


def test_an_existing_projects_tasks_and_labels_are_taken_over(server, studio):
    studio.import_tasks([{"data": {"body": f"their text {i}"}} for i in range(250)])
    for task in studio.tasks:
        studio.annotate(task, "mild")
    assert sync(server, studio, n=0) == (250, 0, 0)
    assert server.call("status", project="p")["counts"] == {"mild": 250}


def test_a_failed_push_strands_no_item(server, studio):
    studio.failing = "/api/projects/3/import"
    done = server.run("label-studio", "p", *studio.options, "--into", 3, "--once")
    assert (done.returncode, "answered 500" in done.stderr) == (1, True)
    assert server.call("status", project="p")["leased"] == 0


def test_it_outlasts_an_outage_and_an_expired_access_token(server, studio):
    options = [*studio.options[:3], "a.personal.token", "--into", 3, "--interval", 0.1]
    with server.background("label-studio", "p", *options) as running:
        assert running.stdout.readline() == "0 taken back, 20 pushed, 20 open\n"
        studio.failing = "/api/tasks/"
        assert any("trying again" in line for line in running.stderr)
        studio.annotate(studio.tasks[0], "harsh")
        studio.access, studio.failing = "second", None
        wait_for(lambda: labels(server, "p"))


def test_a_project_is_made_there_with_the_classes_as_text(server, studio):
    command = ["label-studio", "p", *studio.options, "--once"]
    assert "no classes" in server.run(*command).stderr
    server.call("project_set", project="p", classes=['<a "b">'], guidelines="<script>", overlap=2)
    server.cartal(*command)
    assert '<Choice value="&lt;a &quot;b&quot;&gt;"/>' in studio.project["label_config"]
    assert studio.project["expert_instruction"] == "&lt;script&gt;"
    assert (studio.project["title"], studio.project["maximum_annotations"]) == ("cartal: p", 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--api-key", "wrong"], "Invalid token"), (["--api-key", "key", "--into", 4], "404")],
)
def test_a_wrong_key_or_project_is_named(server, studio, options, cause):
    done = server.run("label-studio", "p", *studio.options[:2], *options, "--once")
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr


def test_a_new_class_reaches_our_configuration_and_is_named_for_anothers(server, studio):
    server.call("project_set", project="p", classes=["harsh", "mild", "unclear"])
    into_theirs = server.run("label-studio", "p", *studio.options, "--into", 3, "-n", 0, "--once")
    assert 'such as "unclear"' in into_theirs.stderr
    assert studio.project["label_config"] == CONFIG

    server.cartal("label-studio", "p", *studio.options, "-n", 0, "--once")
    server.call("project_set", project="p", classes=["harsh", "mild", "unclear", "rude"])
    server.cartal("label-studio", "p", *studio.options, "-n", 0, "--once")
    assert '<Choice value="rude"/>' in studio.project["label_config"]


def test_a_long_name_gets_a_title_that_fits(shared_stack, studio):
    shared_stack.call("project_create", project="n" * 43, classes=["harsh", "mild"])
    shared_stack.cartal("label-studio", "n" * 43, *studio.options, "-n", 0, "--once")
    assert len(studio.project["title"]) == 50
    shared_stack.call("project_delete", project="n" * 43)


def test_tasks_without_the_text_are_named(server, studio):
    studio.import_tasks([{"data": {"other": "x"}}])
    done = server.run("label-studio", "p", *studio.options, "--into", 3, "-n", 0, "--once")
    assert "no text under $body" in done.stderr
