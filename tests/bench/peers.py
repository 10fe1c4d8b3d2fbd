"""Other tools doing the job of `cartal sample`: peers.py TOOL LABELED POOL [--processes N].

All get the same tuned features: hashed word 1-2-grams and in-word character 4-grams in float32,
made on several cores, with sublinear tf-idf. Prints one JSON object: the picked ids, the
seconds that featurizing takes, and those of fitting and scanning once the features are in memory.
"""

import argparse
import json
import os
import time

import numpy as np
import scipy.sparse
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.svm import LinearSVC

BATCH = 50
CHUNK = 25_000
SHARED = {"n_features": 2**18, "alternate_sign": False, "norm": None, "dtype": np.float32}
VECTORIZERS = [
    HashingVectorizer(ngram_range=(1, 2), **SHARED),
    HashingVectorizer(analyzer="char_wb", ngram_range=(4, 4), **SHARED),
]


def read(path, *keys):
    with open(path, encoding="utf-8") as lines:
        rows = map(json.loads, lines)
        return list(zip(*([row[key] for key in keys] for row in rows), strict=True))


def count_terms(texts):
    return scipy.sparse.hstack([v.transform(texts) for v in VECTORIZERS], format="csr")


def featurize(texts, processes):
    chunks = (texts[i : i + CHUNK] for i in range(0, len(texts), CHUNK))
    counts = scipy.sparse.vstack(Parallel(processes)(map(delayed(count_terms), chunks)))
    return TfidfTransformer(sublinear_tf=True).fit(counts).transform(counts, copy=False)


def scikit_learn(seed, classes, pool):
    model = LinearSVC(dual=True, tol=0.1, random_state=0).fit(seed, classes)
    weights = np.ascontiguousarray(model.coef_.T, dtype=np.float32)
    scores = pool @ weights + model.intercept_.astype(np.float32)
    if scores.shape[1] == 1:
        margins = np.abs(scores[:, 0])
    else:
        scores.partition(-2, axis=1)
        margins = scores[:, -1] - scores[:, -2]
    best = np.argpartition(margins, BATCH)[:BATCH]
    return best[np.argsort(margins[best])]


def small_text(seed, classes, pool):
    import small_text as st

    class Classifier(st.ConfidenceEnhancedLinearSVC):
        def __init__(self):
            super().__init__({"dual": True, "tol": 0.1})

    n_classes = int(classes.max()) + 1
    model = st.SklearnClassifier(Classifier(), n_classes)
    model.fit(st.SklearnDataset(seed, classes, target_labels=np.arange(n_classes)))
    unknown = np.full(pool.shape[0], st.LABEL_UNLABELED)
    dataset = st.SklearnDataset(pool, unknown, target_labels=np.arange(n_classes))
    nothing = np.array([], dtype=int)
    rows = np.arange(pool.shape[0])
    return st.BreakingTies().query(model, dataset, rows, nothing, nothing, n=BATCH)


def modal(seed, classes, pool):
    from modAL.uncertainty import margin_sampling
    from sklearn.linear_model import SGDClassifier

    # Its margin needs probabilities, which LinearSVC does not give.
    model = SGDClassifier(loss="log_loss", random_state=0).fit(seed, classes)
    return margin_sampling(model, pool, n_instances=BATCH)[0]


TOOLS = {"scikit-learn": scikit_learn, "small-text": small_text, "modAL": modal}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=TOOLS)
    parser.add_argument("labeled")
    parser.add_argument("pool")
    parser.add_argument("--processes", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=1, help="of the fit and scan")
    args = parser.parse_args()

    seed_texts, labels = read(args.labeled, "text", "label")
    ids, pool_texts = read(args.pool, "id", "text")
    start = time.perf_counter()
    features = featurize(pool_texts + seed_texts, args.processes)
    featurizing = time.perf_counter() - start
    seed = features[len(ids) :]
    # In place: a slice would copy the whole pool.
    features.resize(len(ids), features.shape[1])
    classes = np.unique(labels, return_inverse=True)[1]

    seconds = []
    for _ in range(args.repeats):
        start = time.perf_counter()
        picks = TOOLS[args.tool](seed, classes, features)
        seconds.append(time.perf_counter() - start)
    picked = [ids[i] for i in picks]
    print(json.dumps({"ids": picked, "featurizing": featurizing, "warm": np.median(seconds)}))


if __name__ == "__main__":
    main()
