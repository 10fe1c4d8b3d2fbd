"""A fault is named in the reply, the log, /healthz and the metrics."""

import os
import signal
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

from tests.support.stack import wait_for
from tests.support.stack_redis import redis_cli

ITEMS = [{"id": str(i), "text": f"text {i}"} for i in range(30)]
LABEL = {"project": "p", "labels": [{"id": "1", "label": "x"}]}


def assert_named(stack, cause, status):
    wait_for(lambda: cause in stack.faults())
    assert stack.request("GET", "/healthz").status == status
    assert stack.metrics()[f'cartal_fault{{cause="{cause}"}}'] == 1
    assert any(e["event"] == "fault" and e["cause"] == cause for e in stack.events())


def test_full_memory_shows_before_anybody_is_refused(start_stack):
    stack = start_stack(workers=0)
    stack.call("import", project="p", items=ITEMS)
    assert stack.request("GET", "/healthz").json["status"] == "ok"
    redis_cli(stack.home, "CONFIG", "SET", "maxmemory", 1)
    assert_named(stack, "memory_full", 503)
    assert "out of memory" in stack.request("POST", "/v1/label", LABEL).message

    redis_cli(stack.home, "CONFIG", "SET", "maxmemory", 0)
    wait_for(lambda: stack.request("GET", "/healthz").status == 200)
    assert stack.metrics()['cartal_fault{cause="memory_full"}'] == 0
    assert stack.metrics()['cartal_faults_total{cause="memory_full"}'] == 1


def test_a_stopped_local_worker_is_replaced(start_stack):
    stack = start_stack("--heartbeat-timeout", 0.3)
    (stuck,) = stack.children("local-1")
    os.kill(stuck, signal.SIGSTOP)
    assert_named(stack, "worker_stuck", 200)
    wait_for(lambda: stack.call("workers")["workers"])
    assert not os.path.exists(f"/proc/{stuck}")


def open_connections(stack, held, n, first_bytes=b""):
    address = urlsplit(stack.url)
    connections = []
    for _ in range(n):
        connections.append(socket.create_connection((address.hostname, address.port), timeout=60))
        held.enter_context(connections[-1]).sendall(first_bytes)
    return connections


def test_the_connections_idle_longest_make_way(start_stack):
    stack = start_stack(workers=0)
    with ExitStack() as held:
        silent = open_connections(stack, held, 350)
        halfway = open_connections(stack, held, 350, b"GET /healthz HTTP/1.1\r\n")
        assert stack.call("projects") == {"projects": []}
        assert_named(stack, "too_many_connections", 200)
        assert silent[0].recv(1) == b""
        halfway[0].sendall(b"\r\n")
        assert halfway[0].recv(12) == b"HTTP/1.1 200"


def test_a_request_past_the_connections_in_use_is_told_so(start_stack):
    stack = start_stack(workers=0)
    with ExitStack() as held:
        open_connections(
            stack, held, 512, b"POST /v1/projects HTTP/1.1\r\nContent-Length: 2\r\n\r\n"
        )
        wait_for(lambda: stack.request("GET", "/v1/projects").status == 503)
        assert "too many connections" in stack.request("GET", "/v1/projects").message
        assert_named(stack, "too_many_connections", 200)
    wait_for(lambda: stack.request("GET", "/v1/projects").status == 200)
