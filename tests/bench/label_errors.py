"""How well `cartal map` finds flipped labels, beside cleanlab on the same kinds of features."""

import json
import tempfile

import numpy as np
from cleanlab.rank import get_label_quality_scores
from harness import CARTAL, DATA, print_header, print_row, require_data, timed
from peer_strategies import Pool
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

SHARE = 0.05
SEEDS = 5


def cartal(pool, labels):
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        for text, label in zip(pool.texts, pool.names[labels], strict=True):
            print(json.dumps({"text": text, "label": label}), file=file, flush=True)
        lines = timed(CARTAL, "map", "--labeled", file.name, "--json").output.splitlines()
    return np.array([json.loads(line)["doubt"] for line in lines])


def cleanlab(pool, labels):
    model = LogisticRegression(C=10, tol=1e-3)
    probabilities = cross_val_predict(model, pool.x, labels, cv=5, method="predict_proba")
    return -get_label_quality_scores(labels, probabilities)


def measure(tool, pool, seed):
    rng = np.random.default_rng(100 + seed)
    n, classes = len(pool.y), len(pool.names)
    flipped = rng.permutation(n) < SHARE * n
    doubts = tool(pool, (pool.y + flipped * rng.integers(1, classes, n)) % classes)
    return roc_auc_score(flipped, doubts), flipped[np.argsort(-doubts)[: flipped.sum()]].mean()


if __name__ == "__main__":
    require_data()
    print_header("Set", "Tool", "AUROC", "Lowest AUROC", "Precision at k")
    for data in ("trec", "agnews"):
        pool = Pool(DATA / "suite" / data / "train.jsonl")
        for tool in (cartal, cleanlab):
            aurocs, precisions = np.array([measure(tool, pool, seed) for seed in range(SEEDS)]).T
            figures = aurocs.mean(), aurocs.min(), precisions.mean()
            print_row(data, tool.__name__, *(f"{figure:.3f}" for figure in figures))
