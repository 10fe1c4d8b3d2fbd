"""A project to edit, and what an edit may and may not change in it."""

import gzip

COUNTS = (
    "items",
    "labeled",
    "unlabeled",
    "duplicates",
    "conflicts",
    "ties",
    "skipped",
    "annotators",
)


class Editor:
    def __init__(self, stack, project, items=None, **settings):
        """Without a list of items, the project is one that exists."""
        self.stack, self.project = stack, project
        if items is not None:
            self.call("project_create", **{"retrain_every": 0, **settings})
        if items:
            self.call("import", items=items)

    def call(self, op, **params):
        return self.stack.call(op, project=self.project, **params)

    def refused(self, op, **params):
        reply = self.stack.request("POST", f"/v1/{op}", {"project": self.project, **params})
        assert 400 <= reply.status < 500, reply.body
        return reply.message

    def pages(self, op, key, **params):
        rows, page = [], {"cursor": 0}
        while "cursor" in page:
            page = self.call(op, cursor=page["cursor"], **params)
            rows += page[key]
        return rows

    def vote(self, annotator, final=False, **labels):
        entries = [{"id": id, "label": label} for id, label in labels.items()]
        return self.call("label", annotator=annotator, labels=entries, final=final)

    def ids(self, **filters):
        return [item["id"] for item in self.pages("items_list", "items", **filters)]

    def labels(self):
        return {item["id"]: item["label"] for item in self.pages("export", "items")}

    def classes(self):
        return [(row["name"], row["items"]) for row in self.call("classes")["classes"]]

    def votes(self):
        rows = self.pages("votes", "votes")
        return sorted({(v["id"], v["annotator"], v["source"], str(v["label"])) for v in rows})

    def served(self, annotator, n=100):
        ids = [item["id"] for item in self.call("next", annotator=annotator, n=n)["items"]]
        self.call("release", annotator=annotator)
        return ids

    def counts(self):
        status = self.call("status")
        return {key: status[key] for key in COUNTS} | {
            "counts": {name: n for name, n in status["counts"].items() if n}
        }

    def snapshot(self):
        items = self.pages("export", "items")
        return items, self.votes(), self.counts(), sorted(self.call("classes")["classes"], key=str)


def numbered(n, **fields):
    return [{"id": f"i{i}", "text": f"text number {i}", **fields} for i in range(n)]


def files_with(home, secret):
    """The names of the files below a stack's home that hold it, also in a backup."""
    found = []
    for path in home.rglob("*"):
        try:
            content = path.read_bytes() if path.is_file() else b""
        except FileNotFoundError:
            continue
        if secret.encode() in (gzip.decompress(content) if path.suffix == ".cartal" else content):
            found.append(str(path.relative_to(home)))
    return found
