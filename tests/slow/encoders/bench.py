"""Texts a second of cartal, sentence-transformers and ONNX Runtime, on the same texts and cores.

Each engine tokenizes, runs and pools; opening the model is not timed. The engines take turns, and
each is credited with its best turn. The peers also get the best of several batch sizes.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import quantize_dynamic
from sentence_transformers import SentenceTransformer

from tests.slow.encoders.comparison import MODELS, Rows, cartal_embed, cosines, suite_texts

BATCH_SIZES = [8, 32, 16]
BASELINE = "sentence-transformers"
THREADS = len(os.sched_getaffinity(0))


def timed(
    embed: Callable[[list[str], int], Rows], texts: list[str], batch: int
) -> tuple[Rows, float]:
    embed(texts[:batch], batch)
    start = time.perf_counter()
    rows = embed(texts, batch)
    return rows, time.perf_counter() - start


def onnx_embed(session: Any, tokenizer: Any, texts: list[str], batch: int) -> Rows:
    """Batches by the number of tokens, which wastes less than sentence-transformers' way."""
    ids = tokenizer(texts, truncation=True)["input_ids"]
    order = np.argsort([len(tokens) for tokens in ids])
    parts = []
    for members in np.split(order, range(batch, len(order), batch)):
        inputs = tokenizer.pad({"input_ids": [ids[i] for i in members]}, return_tensors="np")
        inputs["token_type_ids"] = np.zeros_like(inputs["input_ids"])
        states = session.run(None, dict(inputs))[0]
        parts.append((states * inputs["attention_mask"][..., None].astype(np.float32)).sum(1))
    return np.asarray(np.concatenate(parts)[np.argsort(order)])


def onnx_sessions(repository: str) -> dict[str, Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    path = hf_hub_download(repository, "onnx/model.onnx")
    with tempfile.TemporaryDirectory() as folder:
        quantized = f"{folder}/int8.onnx"
        quantize_dynamic(
            path, quantized, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True
        )
        return {
            "ONNX Runtime float32": onnxruntime.InferenceSession(path, options),
            "ONNX Runtime int8": onnxruntime.InferenceSession(quantized, options),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODELS[0])
    parser.add_argument("--onnx", default="Xenova/all-MiniLM-L6-v2", help="its export, or ''")
    parser.add_argument("--each", type=int, default=150, help="texts from each set of the suite")
    args = parser.parse_args()
    texts = suite_texts(args.each)
    if not texts:
        parser.error("the texts come from the suite in $CARTAL_DATA, which is absent")

    torch.set_num_threads(THREADS)
    model = SentenceTransformer(args.model, device="cpu")
    peers: dict[str, Callable[[list[str], int], Rows]] = {
        BASELINE: lambda texts, batch: np.asarray(model.encode(texts, batch_size=batch))
    }
    for name, session in (onnx_sessions(args.onnx) if args.onnx else {}).items():
        peers[name] = partial(onnx_embed, session, model.tokenizer)

    turns: dict[str, list[tuple[Rows, float]]] = {}
    for batch in BATCH_SIZES:
        for name, embed in peers.items():
            turns.setdefault(name, []).append(timed(embed, texts, batch))
        for name, suffix in [("cartal float32", ""), ("cartal int8", ":int8")]:
            turns.setdefault(name, []).append(cartal_embed(args.model + suffix, texts))

    print(f"{args.model}: {len(texts)} texts, {THREADS} threads, peers' batches of {BATCH_SIZES}")
    print(f"{'engine':24}{'texts/s':>8}{'ratio':>7}{'least cosine':>14}{'mean':>9}  each turn")
    baseline = min(seconds for _, seconds in turns[BASELINE])
    for name, results in turns.items():
        rows, seconds = min(results, key=lambda result: result[1])
        alike = cosines(rows, turns[BASELINE][0][0])
        print(
            f"{name:24}{len(texts) / seconds:8.0f}{baseline / seconds:7.2f}{alike.min():14.5f}"
            f"{alike.mean():9.5f} ",
            *(f"{len(texts) / seconds:.0f}" for _, seconds in results),
        )


if __name__ == "__main__":
    main()
