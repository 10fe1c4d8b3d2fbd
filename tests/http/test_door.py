"""The HTTP door: calls, errors, limits, files and monitoring."""

import concurrent.futures
import csv
import gzip
import http.client
import io
import json
import re
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import pytest

from tests.support.stack import wait_for

ITEMS = [{"id": f"i{i}", "text": f"text number {i}"} for i in range(40)]


@pytest.fixture(scope="module")
def server(shared_stack):
    shared_stack.call("import", project="p", items=ITEMS)
    return shared_stack


def connect(server):
    address = urlsplit(server.url)
    return socket.create_connection((address.hostname, address.port), timeout=60)


def test_get_and_post_agree(server):
    assert server.request("GET", "/v1/status?project=p").json == server.call("status", project="p")
    assert server.request("POST", "/v1/status?project=p").json["items"] == 40


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("POST", "/v1/status", {"project": "absent"}, 404, "no project 'absent'"),
        ("POST", "/v1/status", {}, 400, "project is required"),
        ("POST", "/v1/status", {"project": "p", "colour": 1}, 400, "colour"),
        ("GET", "/v1/status?project=p&colour=1", None, 400, "colour"),
        ("GET", "/v1/status?project=p%00q", None, 400, "NUL"),
        ("GET", "/v1/status?project=%ff", None, 400, "UTF-8"),
        ("POST", "/v1/status", "{", 400, "not JSON"),
        ("POST", "/v1/status", "[]", 400, "object"),
        ("POST", "/v1/status", '{"a":' * 40 + "1" + "}" * 40, 413, "nest"),
        ("POST", "/v1/status", "[" * 100_000, 400, "depth"),
        ("GET", "/v1/next?project=p&annotator=a", None, 405, "only POST"),
        ("DELETE", "/v1/status", None, 405, "GET, POST"),
        ("POST", "/v1/nothing%ff", {}, 404, "no operation"),
        ("GET", "/../etc/passwd", None, 404, "there is no"),
        ("GET", "/v1/files/nothing", None, 404, "there is no"),
        ("GET", "/v1/files/export?project=absent", None, 404, "no project"),
        ("GET", "/v1/files/export?project=p&format=pdf", None, 400, "csv"),
        ("POST", "/v1/files/import", "text\na\n", 400, "project is required"),
    ],
)
def test_a_wrong_request_is_told_its_cause(server, method, path, body, status, cause):
    reply = server.request(method, path, body)
    assert (reply.status, reply.headers["Content-Type"]) == (status, "application/json")
    assert cause in reply.message


@pytest.mark.parametrize("path", ["/v1/import", "/v1/files/import?project=p"])
def test_a_declared_oversize_body_is_refused_unread(server, path):
    reply = server.request("POST", path, headers={"Content-Length": str(3 << 30)})
    assert reply.status == 413
    assert "limit" in reply.message


def test_a_chunked_body_is_held_to_the_limit(server):
    assert server.request("POST", "/v1/import", (b" " * (1 << 20) for _ in range(9))).status == 413
    with pytest.raises(ConnectionError):
        server.request("POST", "/v1/import", (b" " * (1 << 20) for _ in range(200)))


def test_a_connection_serves_many_requests(server):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    for path in ["/healthz", "/v1/status?project=p", "/v1/status?project=absent", "/"] * 2:
        connection.request("GET", path)
        response = connection.getresponse()
        assert response.read()
        assert not response.will_close
    connection.close()


def test_stalled_and_vanished_clients_hold_up_nobody(server):
    head = b"POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 15\r\n\r\n"
    with connect(server) as stalled:
        stalled.sendall(head % b"/v1/status" + b"{")
        for path in [b"/v1/status", b"/v1/files/import?project=gone"] * 10:
            with connect(server) as vanishing:
                vanishing.sendall(
                    head % path + b'{"project":"p"}'[: 15 if b"status" in path else 3]
                )
        assert server.call("status", project="p")["items"] == 40
        assert server.request("GET", "/v1/files/export?project=p").status == 200
    assert server.request("GET", "/v1/status?project=gone").status == 404


def test_clients_at_once_get_distinct_items_and_a_retry_gets_its_own(server):
    server.call("import", project="many", items=ITEMS)

    def ask(name):
        body = {"project": "many", "annotator": name, "n": 5}
        reply = server.request("POST", "/v1/next", body, headers={"Idempotency-Key": name})
        return [item["id"] for item in reply.json["items"]]

    with concurrent.futures.ThreadPoolExecutor(8) as threads:
        batches = list(threads.map(ask, "abcdefgh"))
    assert len({id for batch in batches for id in batch}) == 40
    assert ask("c") == batches[2]


AWKWARD = [["1", 'a, "b"\nc 🙂', "x"], ["2", "plain", ""], ["3", "<b>bold</b>", "y"]]


def as_csv(rows):
    out = io.StringIO()
    csv.writer(out).writerows([["id", "text", "label"], *rows])
    return out.getvalue().encode()


def test_curl_uploads_and_downloads(server, tmp_path):
    def curl(*args):
        command = ["curl", "-sS", "--noproxy", "*", "--fail-with-body", *args]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).stdout

    files = f"{server.url}/v1/files"
    (tmp_path / "pool.csv.gz").write_bytes(gzip.compress(as_csv(AWKWARD)))
    (tmp_path / "labels.csv").write_text("id,label\n2,y\n")
    assert b"not a form" in curl("-F", "file=@pool.csv.gz", f"{files}/import?project=curl")
    added = curl("-T", "pool.csv.gz", f"{files}/import?project=curl&name=pool.csv.gz")
    assert json.loads(added)["added"] == 3
    curl("--data-binary", "@labels.csv", f"{files}/labels?project=curl&name=labels.csv")
    rows = map(json.loads, curl(f"{files}/export?project=curl").splitlines())
    assert [[r["id"], r["text"], r["label"]] for r in rows] == [
        [id, text, label or "y"] for id, text, label in AWKWARD
    ]


def test_every_download_is_the_command_lines_export(server):
    assert (
        server.request("PUT", "/v1/files/import?project=f&name=f.csv", as_csv(AWKWARD)).status
        == 200
    )
    route = server.request("GET", "/openapi.json").json["paths"]["/v1/files/export"]["get"]
    formats = next(p["schema"]["enum"] for p in route["parameters"] if p["name"] == "format")
    for name in set(formats) - {"libsvm"}:
        reply = server.request("GET", f"/v1/files/export?project=f&format={name}")
        server.cartal("export", "f", "--format", name, "-o", server.home / "out")
        assert reply.body == (server.home / "out").read_bytes(), name
        assert reply.headers["Content-Disposition"].startswith("attachment")
    lossy = server.request("GET", "/v1/files/export?project=f&format=lines")
    assert json.loads(lossy.headers["Cartal-Notes"])


def test_a_backup_restores_through_either_door(server, tmp_path):
    backup = server.request("GET", "/v1/files/backup?project=p").body
    cut = server.request("POST", "/v1/files/restore?project=r1&name=p.cartal", backup[:-9])
    assert (cut.status, "p.cartal: the backup is damaged" in cut.message) == (422, True)
    assert server.request("POST", "/v1/files/restore?project=r1", backup).json["items"] == 40
    (tmp_path / "p.cartal").write_bytes(backup)
    server.cartal("restore", tmp_path / "p.cartal", "--as", "r2")
    assert server.json("export", "r1") == server.json("export", "r2") == server.json("export", "p")


def test_a_broken_upload_names_its_line_and_changes_nothing(server):
    reply = server.request("POST", "/v1/files/import?project=b&name=b.jsonl", '{"text": "a"}\n{\n')
    assert reply.status == 422
    assert re.search(r"b\.jsonl.*2", reply.message)
    assert server.request("GET", "/v1/status?project=b").status == 404


def test_an_uploads_name_is_never_opened(server):
    (server.home / "private.txt").write_text("a private line\n")
    for body in ["", "sent\n"]:
        server.request("POST", f"/v1/files/import?project=n&name={server.home}/private.txt", body)
    exported = server.request("GET", "/v1/files/export?project=n").body
    assert b"sent" in exported
    assert b"private" not in exported


def test_pages_carry_a_strict_policy(server):
    reply = server.request("GET", "/")
    assert reply.headers["Content-Type"].startswith("text/html")
    assert reply.headers["X-Content-Type-Options"] == "nosniff"
    policy = reply.headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


def test_metrics_count_calls_through_both_doors(stack):
    stack.call("import", project="p", items=ITEMS)
    stack.call("status", project="p")
    stack.cartal("status", "p")
    stack.request("GET", "/v1/status?project=absent")
    metrics = stack.metrics()
    assert metrics['cartal_calls_total{operation="status",outcome="ok"}'] == 2
    assert metrics['cartal_calls_total{operation="status",outcome="not_found"}'] == 1
    assert metrics['cartal_call_seconds_bucket{operation="status",le="+Inf"}'] == 3
    assert metrics["cartal_redis_up"] == 1
    wait_for(lambda: stack.metrics()["cartal_workers"] == 1)


def test_health_follows_redis(start_stack, tmp_path):
    address = tmp_path / "redis.sock"
    command = ["redis-server", "--port", "0", "--unixsocket", address, "--dir", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as redis:
        try:
            stack = start_stack("--redis", f"unix://{address}", workers=0)
            assert stack.request("GET", "/healthz").status == 200
        finally:
            redis.kill()
    wait_for(lambda: stack.request("GET", "/healthz").status == 503)
    refused = stack.request("GET", "/v1/projects")
    assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
    assert stack.metrics()["cartal_redis_up"] == 0


def test_a_waiting_request_is_told_to_retry_at_shutdown(start_stack):
    stack = start_stack(workers=0)
    stack.call("import", project="p", items=ITEMS)
    number = stack.call("round_start", project="p")["round"]
    with connect(stack) as waiting:
        path = f"/v1/round_wait?project=p&round={number}"
        waiting.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        stack.call("status", project="p")
        stack.process.send_signal(signal.SIGTERM)
        assert waiting.recv(12) == b"HTTP/1.1 503"
    assert stack.process.wait(60) == 0


def test_logs_hold_no_texts_labels_or_tokens(start_stack):
    stack = start_stack(env={"CARTAL_LOG": "debug"})
    token = stack.token("admin")
    items = [{"id": str(i), "text": f"confidential {i}", "label": f"hush{i % 2}"} for i in range(6)]
    stack.call("import", token, project="p", items=[*items, {"id": "u", "text": "confidential"}])
    stack.cartal("round", "p", "-n", 1)
    stack.request("POST", "/v1/import", '{"items": confidential}', token)
    stack.request("POST", "/v1/files/import?project=p&name=a.jsonl", "{confidential", token)
    stack.request("GET", "/v1/projects", token=token + "0")
    stack.stop()
    assert {"call", "request_refused"} <= {event["event"] for event in stack.events()}
    assert not re.search(f"confidential|hush|{token}", stack.log())
