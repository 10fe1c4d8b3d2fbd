"""A made-up pool with known labels, and annotators who answer whatever `next` serves."""

import random

from tests.support.stack import wait_for

TOPICS = {
    "fruit": [
        "apple",
        "pear",
        "plum",
        "cherry",
        "mango",
        "lemon",
        "peach",
        "grape",
        "melon",
        "fig",
    ],
    "tools": [
        "hammer",
        "wrench",
        "drill",
        "saw",
        "chisel",
        "pliers",
        "clamp",
        "file",
        "rasp",
        "awl",
    ],
    "birds": ["robin", "crow", "finch", "heron", "eagle", "owl", "swan", "wren", "stork", "gull"],
}
OFF_TOPIC = [
    "invoice",
    "payment",
    "refund",
    "account",
    "balance",
    "transfer",
    "deposit",
    "loan",
    "fee",
    "tax",
]
FILLERS = [
    "the",
    "a",
    "some",
    "near",
    "with",
    "old",
    "new",
    "small",
    "big",
    "red",
    "green",
    "one",
    "two",
    "here",
    "there",
]


def make_truth(n, seed=0, noise=0.0, off_topic=0.0, weights=(1, 1, 1)):
    """From id to text and label. The label of a text that people skip is None."""
    rng = random.Random(seed)
    truth = {}
    for i in range(n):
        topic = None if rng.random() < off_topic else rng.choices(list(TOPICS), weights)[0]
        words = rng.choices(TOPICS.get(topic, OFF_TOPIC), k=3) + rng.choices(FILLERS, k=4)
        if topic and rng.random() < noise:
            topic = rng.choice(list(TOPICS))
        truth[f"{seed}-{i}"] = (" ".join(words), topic)
    return truth


class Study:
    def __init__(self, stack, truth, project="p", **settings):
        self.stack, self.truth, self.project = stack, dict(truth), project
        self.answered = []
        self.call("project_create", **settings)
        self.add(truth)

    def call(self, op, **params):
        return self.stack.call(op, project=self.project, **params)

    def add(self, truth):
        self.truth.update(truth)
        return self.call("import", items=[{"id": i, "text": t} for i, (t, _) in truth.items()])

    def settle(self):
        wait_for(lambda: self.call("status")["waiting_rounds"] == 0)
        return self.call("status").get("goal")

    def answer(self, ids, annotator="ana"):
        labels = [{"id": i, "label": self.truth[i][1]} for i in ids if self.truth[i][1] is not None]
        skips = [i for i in ids if self.truth[i][1] is None]
        if labels:
            self.call("label", annotator=annotator, labels=labels)
        if skips:
            self.call("skip", annotator=annotator, ids=skips)
        self.answered += ids

    def work(self, until=lambda goal: goal["met"], n=25):
        while not until(goal := self.settle()):
            ids = [item["id"] for item in self.call("next", annotator="ana", n=n)["items"]]
            assert ids, goal
            self.answer(ids)
        return goal

    def export(self, *options):
        return self.stack.json("export", self.project, "--complete", *options)
