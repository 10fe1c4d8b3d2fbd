"""Other tools' strategies in simulated annotation, for `cartal compare --replay` to judge.

Each starts from the initial labels in a file that `cartal compare --picks` wrote, sees n-grams like
cartal's, and asks the judge's own kind of model, a linear SVM.
"""

import argparse
import csv
import itertools
import json
import re
import sys
import warnings
from functools import cached_property

import numpy as np
import scipy.sparse
import skactiveml.pool as sk
import small_text as st
from scipy.special import softmax
from skactiveml.base import SkactivemlClassifier
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

SVM = {"dual": True, "tol": 0.1, "intercept_scaling": 0.3, "random_state": 0}
EMBEDDING_WIDTH = 64
SHARPNESS = 3  # turns the SVM's scores into probabilities


def read(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def tokens(text):
    return ["^", *re.findall(r"\w+|\S", text)]


class Pool:
    def __init__(self, path):
        first = {" ".join(row["text"].casefold().split()): row for row in reversed(read(path))}
        rows = list(reversed(first.values()))
        shared = {"min_df": 2, "sublinear_tf": True}
        self.blocks = [
            TfidfVectorizer(tokenizer=tokens, token_pattern=None, ngram_range=(1, 2), **shared),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4), **shared),
        ]
        for block in self.blocks:
            block.fit(row["text"] for row in rows)
        self.ids = [row["id"] for row in rows]
        self.texts = [row["text"] for row in rows]
        self.x = self.featurize(rows)
        self.names, self.y = np.unique([row["label"] for row in rows], return_inverse=True)
        self.classes = np.arange(len(self.names))

    def featurize(self, rows):
        blocks = [block.transform(row["text"] for row in rows) for block in self.blocks]
        return normalize(scipy.sparse.hstack(blocks, format="csr"))

    @cached_property
    def svd(self):
        return TruncatedSVD(EMBEDDING_WIDTH, n_iter=3, random_state=0).fit(self.x)

    def embed(self, x):
        """For the strategies that take only dense rows."""
        return normalize(self.svd.transform(x)).astype(np.float32)

    @cached_property
    def embeddings(self):
        return self.embed(self.x)


class SmallText:
    class Svm(st.ConfidenceEnhancedLinearSVC):
        def __init__(self):
            super().__init__(SVM)

    def __init__(self, pool, strategy):
        self.pool, self.strategy = pool, strategy
        self.items = st.SklearnDataset(pool.x, pool.y, target_labels=pool.classes)

    def fit(self, labeled):
        present, y = np.unique(self.pool.y[labeled], return_inverse=True)
        self.model = st.SklearnClassifier(self.Svm(), len(present))
        self.model.fit(st.SklearnDataset(self.pool.x[labeled], y, target_labels=np.unique(y)))
        self.model.embed = self.embed

    def embed(self, items, **_):
        return self.pool.embed(items.x), self.model.predict_proba(items)

    def pick(self, labeled, count):
        free = np.setdiff1d(np.arange(len(self.pool.y)), labeled)
        return self.strategy.query(
            self.model, self.items, free, labeled, self.pool.y[labeled], n=count
        )


class ByRow(SkactivemlClassifier):
    """scikit-activeml takes no sparse rows, so it gets row numbers and this looks them up."""

    def __init__(self, probabilities, pool):
        super().__init__()
        self.probabilities, self.pool = probabilities, pool
        self.classes_ = np.arange(probabilities.shape[1])

    def fit(self, x, y, sample_weight=None):
        return self

    def predict_proba(self, x, embed=False):
        rows = x[:, 0].astype(int)
        found = self.probabilities[rows]
        return (found, self.pool.embeddings[rows]) if embed else found


class ActiveMl:
    def __init__(self, pool, strategy):
        self.pool, self.strategy = pool, strategy

    def fit(self, labeled):
        self.model = LinearSVC(**SVM).fit(self.pool.x[labeled], self.pool.y[labeled])

    def pick(self, labeled, count):
        scores = self.model.decision_function(self.pool.x)
        scores = scores if scores.ndim == 2 else np.stack([-scores, scores], axis=1)
        model = ByRow(softmax(SHARPNESS * scores, axis=1), self.pool)
        y = np.full(len(self.pool.y), np.nan)
        y[labeled] = self.pool.y[labeled]
        rows = np.arange(len(y), dtype=float)[:, None]
        return self.strategy.query(rows, y, model, False, batch_size=count)


def discriminative():
    factory = st.SklearnClassifierFactory(SmallText.Svm(), 2)
    return st.DiscriminativeActiveLearning(factory, 5, pbar=None)


SMALL_TEXT = {
    "random": st.RandomSampling,
    "margin": st.BreakingTies,
    "least-confidence": st.LeastConfidence,
    "entropy": st.PredictionEntropy,
    "contrastive": lambda: st.ContrastiveActiveLearning(pbar=None),
    "dal": discriminative,
}
ACTIVE_ML = {
    "margin": (sk.UncertaintySampling, {"method": "margin_sampling"}),
    "falcun": (sk.Falcun, {}),
    "badge": (sk.Badge, {"clf_embedding_flag_name": "embed"}),
    "clue": (sk.Clue, {"predict_dict": {"embed": True}}),
}


def open_peer(name, pool, seed):
    tool, strategy = name.split("/")
    np.random.seed(seed)
    if tool == "small-text":
        return SmallText(pool, SMALL_TEXT[strategy]())
    kind, options = ACTIVE_ML[strategy]
    return ActiveMl(pool, kind(random_state=seed, **options))


def simulate(peer, labeled, batch, rounds, test):
    for _ in range(rounds):
        peer.fit(labeled)
        if test is not None:
            peer.model.model.predict(test)
        labeled = np.concatenate([labeled, peer.pick(labeled, batch)])
    return labeled


def read_starts(path, pool):
    row_of = {id_: row for row, id_ in enumerate(pool.ids)}
    starts = {}
    with open(path, newline="") as lines:
        for pick in csv.DictReader(lines):
            if pick["round"] == "0":
                starts.setdefault(int(pick["seed"]), []).append(row_of[pick["id"]])
    return starts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strategies", help="such as small-text/margin,scikit-activeml/badge")
    parser.add_argument("train")
    parser.add_argument("starts")
    parser.add_argument("--batch", type=int, required=True)
    parser.add_argument("--rounds", type=int, required=True)
    parser.add_argument("--test", help="also predict this each round, as small-text's users do")
    args = parser.parse_args()
    warnings.simplefilter("ignore")

    pool = Pool(args.train)
    test = pool.featurize(read(args.test)) if args.test else None
    out = csv.writer(sys.stdout)
    starts = read_starts(args.starts, pool).items()
    for name, (seed, start) in itertools.product(args.strategies.split(","), starts):
        peer = open_peer(name, pool, seed)
        for row in simulate(peer, np.array(start), args.batch, args.rounds, test):
            out.writerow([name, seed, pool.ids[row]])


if __name__ == "__main__":
    main()
