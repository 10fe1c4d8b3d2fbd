"""The home of a local stack, used through `cartal up` and `cartal down` as people use it."""

import hashlib
import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.stack import BINARY, assert_no_sanitizer_report

SECONDS = 60  # after which a command counts as hung


class Home:
    def __init__(self, path):
        self.path = Path(path)
        self.log = self.path / "redis/appendonlydir"

    def run(self, *args, **options):
        env = {k: v for k, v in os.environ.items() if not k.startswith("CARTAL_")}
        command = [BINARY, *map(str, args), "--home", self.path]
        options = {"env": env, "timeout": SECONDS, **options}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert_no_sanitizer_report(done.stderr)
        return done

    def json(self, *args, **options):
        done = self.run(*args, "--json", **options)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    @contextmanager
    def up(self, *args):
        """Gives the finished `cartal up`, whether or not it started the stack."""
        try:
            yield self.run("up", "--workers", 0, *args)
        finally:
            self.run("down")

    def labels(self):
        """Of all projects, by (project, id). The counts must agree with them."""
        labels = {}
        for project in self.json("projects"):
            name = project["project"]
            rows = [row for row in self.json("export", name) if row.get("label")]
            assert len(rows) == project["labeled"], project
            labels |= {(name, row["id"]): row["label"] for row in rows}
        return labels

    def recover(self, path):
        """After a refused start. Returns the rows by project, the notes, and the copy's labels."""
        with self.up() as started:
            assert started.returncode == 1 and "cartal recover" in started.stderr
        done, copy = self.run("recover", path, "--json"), Home(path)
        assert done.returncode == 0, done.stderr
        rows = {row["project"]: row for row in map(json.loads, done.stdout.splitlines())}
        with copy.up():
            return rows, done.stderr, copy.labels()

    def data_files(self):
        folders = [self.log, self.path / "progress", self.path / "backups"]
        return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())

    def digests(self):
        return {path: hashlib.sha256(path.read_bytes()).digest() for path in self.data_files()}

    def increment(self):
        """The file of the log that Redis appends to."""
        return max(self.log.glob("*.incr.aof"))
