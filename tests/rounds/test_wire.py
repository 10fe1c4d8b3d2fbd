"""A client and a worker that follow docs/protocol.md, with none of cartal's code."""

import json
import struct
import threading
import uuid
from contextlib import contextmanager

import numpy as np
import pytest
import zmq

from tests.support.stack import wait_for

WORDS = ("good", "poor", "long", "paper", "work", "idea", "proof")
TEXTS = [f"{a} {b} {c}" for a in WORDS for b in WORDS for c in WORDS]
ITEMS = [
    {"id": str(i), "text": text, **({"label": str("good" in text)} if i % 9 == 0 else {})}
    for i, text in enumerate(TEXTS)
]


class Peer:
    def __init__(self, stack):
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.setsockopt(zmq.RCVTIMEO, 60_000)
        self.socket.setsockopt(zmq.LINGER, 0)
        self.socket.connect(stack.endpoint)

    def send(self, op, params, frames=(), **fields):
        head = {"v": 1, "id": str(uuid.uuid4()), "op": op, "params": params, **fields}
        self.socket.send_multipart([json.dumps(head).encode(), *frames])
        return head["id"]

    def receive(self):
        head, *self.frames = self.socket.recv_multipart()
        return json.loads(head)

    def ask(self, op, params, frames=(), **fields):
        sent = self.send(op, params, frames, **fields)
        answer = self.receive()
        assert (answer["v"], answer["id"]) == (1, sent)
        return answer

    def call(self, op, frames=(), **params):
        answer = self.ask(op, params, frames)
        assert "result" in answer, answer
        return answer["result"]

    def round(self, **options):
        number = self.call("round_start", project="p", **options)["round"]
        return self.call("round_wait", project="p", round=number, timeout=50)

    def take_job(self, can, **params):
        order = self.call("worker_poll", worker="w", can=can, **params)
        return order or wait_for(lambda: self.call("worker_poll", worker="w", can=can))


def unpack_strings(frame):
    (n,) = struct.unpack_from("<I", frame)
    strings = frame[4 + 4 * n :].split(b"\0")[:-1]
    assert tuple(map(len, strings)) == struct.unpack_from(f"<{n}I", frame, 4)
    return [string.decode() for string in strings]


@contextmanager
def worker(stack, kind, work):
    """Runs `work(params, frames)`, which gives a result and frames, on each job of a kind."""
    stop = threading.Event()

    def run():
        peer, done, outputs = Peer(stack), None, []
        while not stop.is_set():
            order = peer.call("worker_poll", outputs, worker=kind, can=[kind], done=done)
            result, outputs = work(order["params"], peer.frames) if order else (None, [])
            done = {"job": order["job"], "result": result} if order else None
        peer.call("worker_leave", worker=kind)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        wait_for(lambda: any(w["can"] == [kind] for w in stack.call("workers")["workers"]))
        yield
    finally:
        stop.set()
        thread.join()


def test_the_documented_conversation(stack):
    peer = Peer(stack)
    items = [{"id": "1", "text": "Good.", "label": "a"}, {"id": "2", "text": "Poor."}]
    assert peer.call("import", project="p", items=items)["added"] == 2
    done = peer.round(count=20)
    assert (done["state"], done["picks"][0]["id"]) == ("done", "2")
    leased = peer.call("next", project="p", annotator="ana", n=1)
    assert (leased["items"], leased["status"]) == ([{"id": "2", "text": "Poor."}], "ok")
    labels = [{"id": "2", "label": "b"}]
    assert peer.call("label", project="p", annotator="ana", labels=labels)["added"] == 1


def head(**fields):
    return json.dumps({"v": 1, "id": "7", "op": "projects", **fields}).encode()


MALFORMED = {
    "an empty delimiter": ([b"", head()], None, "usage"),
    "not JSON": ([b"{"], None, "usage"),
    "not UTF-8": ([b'{"id": "\xff"}'], None, "usage"),
    "not an object": ([b"[]"], None, "usage"),
    "a number for an id": ([head(id=7)], None, "usage"),
    "another version": ([head(v=2)], "7", "usage"),
    "an unknown operation": ([head(op="dance")], "7", "usage"),
    "an unknown parameter": ([head(params={"colour": 1})], "7", "usage"),
    "a list of parameters": ([head(params=[])], "7", "usage"),
    "a long key": ([head(key="k" * 257)], "7", "usage"),
    "a made-up token": ([head(token="secret")], "7", "denied"),
    "deep nesting": ([head(more=json.loads("[" * 32 + "]" * 32))], None, "limit"),
    "a large head": ([head(more="x" * 2**23)], None, "limit"),
    "too many frames": ([head(), *[b"x"] * 1025], None, "limit"),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_bad_request_gets_one_error_and_the_connection_lives(shared_stack, name):
    frames, expected_id, code = MALFORMED[name]
    peer = Peer(shared_stack)
    peer.socket.send_multipart(frames)
    answer = peer.receive()
    assert (answer["id"], answer["error"]["code"]) == (expected_id, code)
    assert "result" in peer.ask("projects", None, field_of_a_later_release=True)


def test_answers_overtake_and_keys_make_retries_safe(start_stack):
    stack = start_stack(workers=0)
    peer = Peer(stack)
    peer.call("import", project="p", items=ITEMS)
    for sender in (peer, Peer(stack)):
        assert sender.ask("round_start", {"project": "p"}, key="k")["result"] == {"round": 1}
    reused = peer.ask("round_start", {"project": "p", "seed": 1}, key="k")
    assert reused["error"]["code"] == "conflict"

    waiting = peer.send("round_wait", {"project": "p"})
    assert len(peer.call("rounds", project="p")["rounds"]) == 1
    Peer(stack).call("round_cancel", project="p")
    answer = peer.receive()
    assert (answer["id"], answer["result"]["state"]) == (waiting, "canceled")


def test_a_jobs_life(start_stack):
    stack = start_stack(workers=0)
    client, hand = Peer(stack), Peer(stack)
    client.send("job_run", {"kind": "echo", "params": {"n": 1}}, [b"in", b""])
    first = hand.take_job(["echo"])
    assert (first["params"], first["reuse"], hand.frames) == ({"n": 1}, [], [b"in", b""])
    assert not hand.call("worker_beat", worker="w", job=first["job"])["canceled"]

    second = hand.take_job(["echo"])
    assert hand.call("worker_beat", worker="w", job=first["job"])["canceled"]
    third = hand.take_job(["echo"], done={"job": first["job"], "result": {"late": True}})
    busy = {"job": third["job"], "error": {"code": "unavailable", "message": "busy"}}
    fourth = hand.take_job(["echo"], done=busy)
    assert len({order["job"] for order in (first, second, third, fourth)}) == 4

    done = {"job": fourth["job"], "result": {"n": 2}}
    client.send("job_run", {"kind": "echo"})
    fifth = hand.take_job(["echo"], done=done, frames=[b"out"])
    assert (client.receive()["result"], client.frames) == ({"n": 2}, [b"out"])
    error = {"code": "input", "message": "no"}
    hand.send("worker_poll", {"worker": "w", "can": [], "done": {**fifth, "error": error}})
    assert client.receive()["error"] == error


def test_a_worker_of_another_release_gets_no_round(start_stack):
    stack = start_stack(workers=0)
    peer = Peer(stack)
    peer.call("import", project="p", items=ITEMS)
    peer.call("round_start", project="p")
    assert peer.call("worker_poll", worker="w", can=["count", "fit", "rounds:0"]) == {}
    assert peer.call("round_show", project="p")["state"] == "queued"


def test_a_worker_for_one_project_sees_no_other(start_stack):
    stack = start_stack(workers=0)
    peer = Peer(stack)
    for project in ("other", "own"):
        peer.call("import", project=project, items=ITEMS)
        peer.call("round_start", project=project)
    token = stack.token("worker", project="own")
    offer = {"worker": "w", "can": ["count", "rounds:2"]}
    job = wait_for(lambda: peer.ask("worker_poll", offer, token=token)["result"])["params"]
    assert job["project"] == "own"

    wanted = {"project": "own", "uid": job["uid"], "shard": job["units"][0]}
    assert "result" in peer.ask("worker_fetch", wanted, token=token)
    assert unpack_strings(peer.frames[0]) == TEXTS
    refused = peer.ask("worker_fetch", wanted | {"project": "other"}, token=token)
    assert refused["error"]["code"] == "denied"


def test_a_foreign_worker_embeds_the_pool(start_stack):
    stack = start_stack(workers=0)
    peer = Peer(stack)
    peer.call("import", project="p", items=ITEMS)
    embedded = []

    def embed(params, frames):
        texts = unpack_strings(frames[0])
        for unit in params.get("units", []):
            texts = texts[unit * params["piece"] :][: params["piece"]]
            embedded.extend(texts)
        values = np.array([[text.count(word) for word in WORDS] for text in texts], "<i2")
        scales = np.full(len(texts), 0.5, "<f4")
        frame = struct.pack("<II", *values.shape) + scales.tobytes() + values.tobytes()
        return {"identity": "word-counts", "dimension": len(WORDS)}, [frame]

    options = ["--connect", stack.endpoint, "--without", "embed", "--cache-size", 0]
    with worker(stack, "embed", embed), stack.background("worker", *options):
        done = peer.round(encoder="counts", features="vectors", await_vectors=True)
        scored = peer.call("predict", project="p", texts=["good good", "poor proof"])
    assert (done["state"], done["features"]) == ("done", "vectors")
    assert sorted(embedded) == sorted(TEXTS)
    assert [each["label"] for each in scored["predictions"]] == ["True", "False"]


def test_a_foreign_learner_makes_the_map(stack):
    peer = Peer(stack)
    peer.call("import", project="p", items=ITEMS)

    def teach(params, frames):
        items, n_train = json.loads(frames[0]), params["n_train"]
        assert params["network"] == "sure-of-false"
        assert set(items) <= set(TEXTS)
        logits = np.tile(np.array([3, 0], "<f4"), (params["epochs"], len(items), 1))
        return {}, [logits[:, :n_train].tobytes(), logits[:, n_train:].tobytes()]

    with worker(stack, "teach", teach):
        done = peer.round(learner="sure-of-false", count=5)
    assert len(done["picks"]) == 5, done.get("error")
    regions = {(p["label"], p["region"]) for p in peer.call("round_map", project="p")["items"]}
    assert regions == {("False", "easy"), ("True", "hard")}
