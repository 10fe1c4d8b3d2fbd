"""The worker's side of the protocol: poll for a job, send heartbeats while it runs, report."""

import contextlib
import os
import sys
import threading
import uuid
from collections.abc import Callable
from typing import Any

import torch

from cartal import CartalError, Client

from .jobs import Canceled, Job, Jobs

Json = dict[str, Any]


def _describe(error: Exception) -> Json:
    if isinstance(error, Canceled):
        return {"code": "canceled", "message": "the job was canceled"}
    code = "limit" if isinstance(error, torch.OutOfMemoryError | MemoryError) else "input"
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return {"code": code, "message": lines[0][:500]}


class Worker:
    def __init__(self, connect: Callable[[], Client], name: str, jobs: Jobs) -> None:
        self.connect = connect
        self.jobs = jobs
        self.identity = {"worker": str(uuid.uuid4())}
        self.offer = self.identity | {"name": name, "can": list(jobs.kinds)}

    def run(self) -> None:
        """Works until it is interrupted or refused, and outlasts any absence of the server."""
        with self.connect() as client:
            try:
                self._poll_forever(client)
            except KeyboardInterrupt:
                with contextlib.suppress(CartalError):
                    client.call("worker_leave", **self.identity)
                raise

    def _poll_forever(self, client: Client) -> None:
        report: Json = {}
        outputs: list[bytes] = []
        while True:
            try:
                order, inputs = client.request("worker_poll", self.offer | report, outputs)
            except CartalError as error:
                if error.code != "unavailable":
                    raise
                print(f"cartal-pytorch: {error}", file=sys.stderr)
                continue
            report, outputs = self._work(order, inputs) if order.get("job") else ({}, [])

    def _work(self, order: Json, inputs: list[bytes]) -> tuple[Json, list[bytes]]:
        job = Job(order["params"], inputs)
        finished = threading.Event()
        threading.Thread(target=self._beat, args=[order, job, finished], daemon=True).start()
        try:
            outputs = self.jobs.kinds[order["kind"]](job)
        except Exception as error:  # the job fails, and the worker goes on to the next
            return {"done": {"job": order["job"], "error": _describe(error)}}, []
        finally:
            finished.set()
        return {"done": {"job": order["job"], "result": {}}}, outputs

    def _beat(self, order: Json, job: Job, finished: threading.Event) -> None:
        with self.connect() as client:
            while not finished.wait(min(order.get("beat", 1), 1)):
                with contextlib.suppress(CartalError):
                    beat = self.identity | {"job": order["job"]} | job.progress
                    reply = client.call("worker_beat", **beat)
                    job.canceled |= reply.get("canceled", False)
                    if reply.get("hung"):
                        print("cartal-pytorch: a job hangs", file=sys.stderr, flush=True)
                        os._exit(1)
