import pytest

from tests.support.stack import Stack


@pytest.fixture(scope="package")
def shared_stack(tmp_path_factory):
    """One for all of this folder's tests."""
    stack = Stack(tmp_path_factory.mktemp("home"))
    yield stack
    assert stack.stop() == 0, stack.log()


class Team:
    """A project of the items i0, i1, ..., and short ways to call it."""

    def __init__(self, stack, name, texts, **settings):
        self.stack, self.name = stack, name
        self.call("project_create", **{"retrain_every": 0, **settings})
        self.call("import", items=[{"id": f"i{i}", "text": t} for i, t in enumerate(texts)])

    def call(self, op, **params):
        return self.stack.call(op, project=self.name, **params)

    def refusal(self, op, **params):
        reply = self.stack.request("POST", f"/v1/{op}", {"project": self.name, **params})
        assert reply.status != 200, reply.body
        return reply.message

    def label(self, annotator, labels, **options):
        entries = [{"id": id, "label": label} for id, label in labels.items()]
        return self.call("label", annotator=annotator, labels=entries, **options)

    def next(self, annotator, n=1, **options):
        return [
            item["id"] for item in self.call("next", annotator=annotator, n=n, **options)["items"]
        ]

    def labels(self):
        return {row["id"]: row["label"] for row in self.call("export", labeled=True)["items"]}

    def annotators(self):
        return {row["annotator"]: row for row in self.call("annotators")["annotators"]}


@pytest.fixture
def team(shared_stack, request):
    def start(texts, suffix="", stack=shared_stack, **settings):
        texts = [f"text {i}" for i in range(texts)] if isinstance(texts, int) else texts
        name = "".join(c for c in request.node.name[5:] if c.isalnum())[-50:]
        return Team(stack, name + suffix, texts, **settings)

    return start
