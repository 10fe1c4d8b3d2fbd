"""What a release stored and offered, and how to ask any release the same questions.

`CARTAL_BIN=OLD python -m tests.compatibility.release FOLDER` records one, on made-up texts.
"""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.support.stack import BINARY, Stack
from tests.support.study import make_truth

MODELS = ("topics.model", "tags.model", "scores.model")
QUESTIONS = {
    "topics-export": ["export", "topics"],
    "topics-votes": ["votes", "topics"],
    "topics-history": ["history", "topics"],
    "topics-settings": ["project", "show", "topics"],
    "topics-batch": ["export", "topics", "--batch"],
    "tags-export": ["export", "tags"],
    "scores-export": ["export", "scores"],
    "scale-judgments": ["bws", "export", "scale"],
}


def help_of(*command):
    return subprocess.run([BINARY, *command, "--help"], capture_output=True, text=True).stdout


def flags():
    for command in re.findall(r"^  ([a-z-]+(?: [a-z-]+)?) +[A-Z]", help_of(), re.MULTILINE):
        listed = re.findall(
            r"^ {2,6}(?:(-.), )?(--[a-z0-9-]+)", help_of(*command.split()), re.MULTILINE
        )
        yield command
        yield from (f"{command} {flag}" for pair in listed for flag in pair if flag)


def keys_in(schema):
    """The names of all parameters and properties below a part of the OpenAPI document."""
    if isinstance(schema, list):
        for part in schema:
            yield from keys_in(part)
    elif isinstance(schema, dict):
        yield from schema.get("properties", [])
        yield from (
            parameter["name"] for parameter in schema.get("parameters", []) if "name" in parameter
        )
        yield from keys_in([part for key, part in schema.items() if key != "properties"])


def surface(stack):
    """A line for each command and flag, and for each route and its parameters and result keys."""
    lines = set(flags())
    for path, methods in stack.request("GET", "/openapi.json").json["paths"].items():
        for method, route in methods.items():
            lines.add(f"{method.upper()} {path}")
            lines.update(f"{method.upper()} {path} {key}" for key in keys_in(route))
    return lines


def fill(stack, folder):
    truth = make_truth(48)
    labels = {
        "topics": lambda text, topic: topic,
        "tags": lambda text, topic: [topic, "old" if "old" in text.split() else "other"],
        "scores": lambda text, topic: len(text) / 7,
    }
    for project, label_of in labels.items():
        rows = [{"id": i, "text": text, "shelf": len(text) % 3} for i, (text, _) in truth.items()]
        for row in rows[:30]:
            row["label"] = label_of(*truth[row["id"]])
        rows.append({"id": "copy", "text": rows[0]["text"].upper()})
        path = stack.home / f"{project}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        stack.cartal("import", project, path)
        stack.cartal("train", "--labeled", path, "-o", folder / f"{project}.model")
    (folder / "texts.jsonl").write_text(
        "".join(json.dumps({"id": r["id"], "text": r["text"]}) + "\n" for r in rows[40:])
    )

    def act(op, annotator, **params):
        return stack.call(op, project="topics", annotator=annotator, **params)

    stack.call(
        "project_set", project="topics", overlap=2, retrain_every=0, guidelines="Which topic?"
    )
    for annotator, label in [("a", "fruit"), ("b", "tools")]:
        act("label", annotator, labels=[{"id": f"0-{i}", "label": label} for i in (30, 31, 32)])
    act("label", "owner", labels=[{"id": "0-30", "label": "birds"}], final=True)
    act("retract", "b", ids=["0-31"])
    act("skip", "a", ids=["0-33"])
    stack.cartal("round", "topics", "-n", 5)
    act("next", "c", n=2, ttl=31 * 86400)
    stack.call(
        "bws_create",
        project="scale",
        items=[{"id": r["id"], "text": r["text"]} for r in rows[30:48]],
        quality="long",
    )
    leased = stack.call("bws_next", project="scale", annotator="a", n=3)["items"]
    stack.call(
        "bws_judge",
        project="scale",
        annotator="a",
        judgments=[{"id": t["id"], "best": 0, "worst": 2} for t in leased],
    )


def ask(stack, folder):
    stack.cartal("backup", "topics", "-o", folder / "topics.cartal")
    answers = {name: stack.json(*command) for name, command in QUESTIONS.items()}
    for model in MODELS:
        answers[model] = stack.json("predict", folder / model, folder / "texts.jsonl")
        subprocess.run(["gzip", "-9n", folder / model], check=True)
    (folder / "answers.json").write_text(json.dumps(answers) + "\n")
    (folder / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface(stack))))


def record(folder):
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as home:
        stack = Stack(home)
        try:
            fill(stack, folder)
            ask(stack, folder)
        finally:
            stack.stop()
        with tarfile.open(folder / "home.tar.xz", "w:xz") as archive:
            for part in ("redis/appendonlydir", "features"):
                archive.add(Path(home, part), f"home/{part}")


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
