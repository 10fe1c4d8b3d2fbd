"""What the encoder's parity tests and its benchmark share."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float32]

MODELS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "intfloat/e5-small-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
]


def suite_texts(each: int) -> list[str]:
    """The first texts of every test set in the suite, or none where the data is absent."""
    files = sorted(Path(os.environ["CARTAL_DATA"]).glob("suite/*/test.jsonl"))
    return [json.loads(line)["text"] for f in files for line in f.read_bytes().splitlines()[:each]]


def run_probe(spec: str, texts: Sequence[str], *out: str) -> str:
    with tempfile.NamedTemporaryFile() as file:
        file.write("".join(text + "\0" for text in texts).encode())
        file.flush()
        return subprocess.check_output([os.environ["PROBE"], spec, file.name, *out], text=True)


def cartal_ids(spec: str, texts: Sequence[str]) -> list[list[int]]:
    return [list(map(int, line.split())) for line in run_probe(spec, texts).splitlines()]


def cartal_embed(spec: str, texts: Sequence[str]) -> tuple[Rows, float]:
    """The vectors, and the seconds that they took once the model was open."""
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/rows"
        seconds = float(run_probe(spec, texts, path))
        return np.fromfile(path, np.float32).reshape(len(texts), -1), seconds


def cosines(a: Rows, b: Rows) -> NDArray[np.float64]:
    x, y = a.astype(np.float64), b.astype(np.float64)
    return np.asarray((x * y).sum(1) / np.linalg.norm(x, axis=1) / np.linalg.norm(y, axis=1))
