"""A kill -9 of the server, of Redis or of both during an edit leaves it whole or not begun."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from functools import partial

from tests.support.editing import Editor, files_with
from tests.support.stack import Stack, wait_for

KILLS = int(os.environ.get("CARTAL_EDIT_KILLS", "2"))
ITEMS = 3000


def is_editing(stack):
    command = ["redis-cli", "-s", stack.home / "redis.sock", "EXISTS", "cartal:editing"]
    return subprocess.run(command, capture_output=True, check=True).stdout.strip() == b"1"


def is_purged(home, secret):
    """A kill may tear a write, and the copy of that log is out of reach."""
    return all(name.startswith("before-repair/") for name in files_with(home, secret))


def interrupt(stack, rng, command, midway):
    """Returns the stack that runs afterwards."""
    (redis,) = stack.children("redis-server")
    victims = rng.choice([[redis], [stack.process.pid], [stack.process.pid, redis]])
    with stack.background(*command) as client:
        if midway:
            wait_for(lambda: is_editing(stack) or client.poll() is not None)
        time.sleep(rng.uniform(0, 0.03 if midway else 0.6))
        client.kill()  # or its retry would finish the edit
        for pid in victims:
            os.kill(pid, signal.SIGKILL)
    if stack.process.pid not in victims:
        return stack
    stack.process.wait()
    return Stack(stack.home, workers=0)


def test_kills(tmp_path_factory):
    stack, outcomes = Stack(tmp_path_factory.mktemp("home"), workers=0), Counter()
    try:
        for seed in range(KILLS):
            rng, name = random.Random(seed), f"p{seed}"
            secret = f"{rng.getrandbits(48):012x}"
            items = [
                {
                    "id": f"i{i}",
                    "text": f"text {i} {'' if i % 3 else secret}",
                    "label": "abc"[i % 3],
                }
                for i in range(ITEMS)
            ]
            p = Editor(stack, name, items)
            before = p.labels()
            if seed % 2:
                command = ("items", "erase", name, "--search", secret)
                after = {id: label for id, label in before.items() if label != "a"}
            else:
                command = ("classes", "merge", name, "a", "b", "--into", "ab")
                after = {id: "c" if label == "c" else "ab" for id, label in before.items()}

            p.stack = stack = interrupt(stack, rng, command, midway=seed % 4 < 2)
            wait_for(lambda p=p: p.stack.run("status", p.project).returncode == 0)
            labels, is_done = p.labels(), bool(p.call("edits")["edits"])
            assert labels == (after if is_done else before)
            assert p.counts()["counts"] == Counter(labels.values())
            assert {(v[0], v[3]) for v in p.votes()} == set(labels.items())
            if is_done and seed % 2:
                wait_for(partial(is_purged, stack.home, secret))
            elif is_done:
                p.call("edit_undo")
                assert p.labels() == before
            outcomes[command[1], "whole" if is_done else "not begun"] += 1
    finally:
        stack.stop()
    print(dict(outcomes), "torn logs:", len(list(stack.home.glob("before-repair/*"))))
