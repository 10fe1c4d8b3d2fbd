"""The jobs `teach` and `apply`. docs/pytorch.md lists their parameters and frames."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from . import networks, training
from .networks import BiLstm, Ids, Network, Transformer


class Canceled(Exception):
    """The server has taken the job back."""


@dataclass
class Job:
    """The job's thread writes the progress, and the heartbeat's thread writes `canceled`."""

    params: dict[str, Any]
    inputs: list[bytes]
    progress: dict[str, Any] = field(
        default_factory=lambda: {"stage": "loading the network", "done": 0, "total": 0}
    )
    canceled: bool = False

    def reporter(self, stage: str) -> training.Report:
        def report(done: int, total: int) -> None:
            if self.canceled:
                raise Canceled
            self.progress = {"stage": stage, "done": done, "total": total}

        return report


def _tensor(frame: bytes, dtype: str) -> Tensor:
    return torch.from_numpy(np.frombuffer(frame, dtype).copy())


def _frame(values: Tensor) -> bytes:
    return values.numpy().tobytes()


def _read_items(network: Network, job: Job) -> list[Ids]:
    items: list[Any] = json.loads(job.inputs[0])
    if isinstance(network, Transformer):
        return network.tokenize(items)
    assert isinstance(network, BiLstm)
    if job.params.get("vectors") != network.vectors_id:
        raise ValueError("these are not the word vectors that the model was trained with")
    network.use_vectors(_tensor(job.inputs[1], "<f4").view(-1, network.lstm.input_size))
    return items


def _read_lesson(job: Job, train: list[Ids]) -> training.Lesson:
    params = job.params
    if params["task"] == "classify":
        targets = _tensor(job.inputs[2], "<i4").long()
    else:
        targets = _tensor(job.inputs[2], "<f4").view(-1, params["width"])
    weights = params.get("class_weights")
    return training.Lesson(
        params["task"],
        train,
        targets,
        params["epochs"],
        params["seed"],
        params.get("rate"),
        torch.tensor(weights, dtype=torch.float32) if weights else None,
    )


class Jobs:
    """`folder` is shared with the process that started this one, and None in a service.

    Trained networks pass through it as files, because they are larger than a message may be.
    """

    def __init__(self, device: str | None, folder: Path | None) -> None:
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        self.device = torch.device(device or accelerator or "cpu")
        if self.device.type == "cuda":
            torch.set_float32_matmul_precision("high")  # tensor cores
        self.folder = folder
        self.loaded: dict[int, Network] = {}
        self.kinds = {"teach": self.teach} | ({"apply": self.apply} if folder else {})

    def _file(self, name: str) -> Path:
        if not self.folder:
            raise ValueError("only a command's own worker keeps networks")
        return self.folder / Path(name).name

    def teach(self, job: Job) -> list[bytes]:
        params = job.params
        torch.manual_seed(params["seed"])
        network: Network
        if "vectors" in params:
            network = BiLstm(params["vectors"], params["dimension"], params["width"])
        else:
            network = Transformer.pretrained(params["network"], params["width"])
        items = _read_items(network.to(self.device), job)
        train, probe = items[: params["n_train"]], items[params["n_train"] :]
        lesson = _read_lesson(job, train)

        train_outputs, probe_outputs = [], []
        for outputs in training.train(network, lesson, job.reporter(f"training on {self.device}")):
            train_outputs.append(outputs)
            probe_outputs.append(training.apply(network, probe, job.reporter("scoring"))[0])
        frames = [_frame(torch.stack(train_outputs)), _frame(torch.stack(probe_outputs))]
        if params.get("representations"):
            frames.append(_frame(training.apply(network, items, job.reporter("scoring"))[1]))
        if "file" in params:
            self._file(params["file"]).write_bytes(networks.serialize(network))
        return frames

    def apply(self, job: Job) -> list[bytes]:
        version = job.params["version"]
        if version not in self.loaded:
            network = networks.restore(self._file(job.params["file"]).read_bytes())
            self.loaded = {version: network.to(self.device)}
        network = self.loaded[version]
        items = _read_items(network, job)
        return [_frame(training.apply(network, items, job.reporter("scoring"))[0])]
