"""How long anybody can hold Redis: store_limits.py limits|neighbours|growth. See docs/store.md."""

import http.client
import json
import re
import socket
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlsplit

from harness import CARTAL, print_header, print_row
from rounds import running

PAGE = 1000  # ids or labels in one operation
ALLOWED_LABELS = 20  # no call may take longer than this many plain labels
SLOW_MICROSECONDS = 1000
NO_BACKUPS = ("--backup-size", 0)  # but those that are measured


class Bench:
    def __init__(self, stack):
        self.stack = stack
        self.called = set()

    def call(self, op, /, **params):
        self.called.add(op)
        return self.stack.call(op, **params)

    def cartal(self, *args):
        return self.stack.cartal(*args, timeout=900)

    def redis(self, *command):
        cli = ["redis-cli", "-s", self.stack.home / "redis.sock", "--json", *map(str, command)]
        return subprocess.run(cli, capture_output=True, check=True).stdout.decode(errors="replace")

    def file(self, name, rows):
        path = self.stack.home / name
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    def pool(self, project, n, labeled=0):
        def row(i):
            text = f"text {i} on topic{i % 4} with word{i * 7 % 1009} and word{i * 13 % 5003}"
            return {"id": str(i), "text": text, "label": f"c{i % 4}" if i < labeled else None}

        return self.file(f"{project}.jsonl", map(row, range(n)))

    def project(self, name, n, labeled=0, **settings):
        self.call("project_create", project=name, retrain_every=0, **settings)
        self.cartal("import", name, self.pool(name, n, labeled))

    def back_up(self, project):
        self.cartal("backup", project, "-o", self.stack.home / f"{project}.cartal")

    def copy(self, project):
        self.back_up(project)
        self.cartal("restore", self.stack.home / f"{project}.cartal", "--as", f"{project}-copy")
        self.call("project_delete", project=f"{project}-copy")

    def slow_calls(self):
        """Microseconds and the function's name, since the last time."""
        log = self.redis("SLOWLOG", "GET", -1)
        self.redis("SLOWLOG", "RESET")
        return [
            (int(us), name)
            for us, name in re.findall(r'(\d+),\["FCALL","cartal_\w{12}_(\w+)"', log)
        ]

    def function_seconds(self):
        """What Redis has spent in functions."""
        return (
            int(re.search(r"fcall:calls=\d+,usec=(\d+)", self.redis("INFO", "commandstats"))[1])
            / 1e6
        )


def ids(n=PAGE, first=0):
    return [str(i) for i in range(first, first + n)]


def long_name(i, size):
    return f"{i:x>{size}}"


# Each of these fills one axis to n, and calls what depends on it.


def classes(bench, n):
    project, names = f"classes{n}", [long_name(i, 1024) for i in range(n)]
    rows = ({"id": str(i), "text": f"text {i}", "label": name} for i, name in enumerate(names))
    bench.cartal("import", project, bench.file("classes.jsonl", rows))
    for op in ("project_show", "status"):
        assert bench.call(op, project=project)["classes"] == sorted(names)
    bench.call("export", project=project)
    bench.copy(project)


def events(bench, n):
    project = f"events{n}"
    bench.project(project, 10)
    for _ in range(n // PAGE):
        bench.call(
            "label",
            project=project,
            labels=[{"id": "1", "label": "ab"[i % 2]} for i in range(PAGE)],
        )
    assert bench.cartal("history", project, "--id", "1", "--json").count("\n") == n
    bench.call("history", project=project, annotator="nobody")
    bench.call("undo", project=project, annotator="anonymous")


def leases(bench, n):
    project = f"leases{n}"
    bench.project(project, n + 10)
    call = partial(bench.call, project=project)
    for i in range(n // PAGE):
        assert len(call("next", annotator=f"a{i % 2}", n=PAGE)["items"]) == PAGE
    call("next", annotator="ben", resume=True)
    call("next", annotator="a0", resume=True, n=PAGE)
    call("renew", annotator="a0", ttl=0.001)
    call("next", annotator="cem", n=20)
    call("release", annotator="a1")
    call("release_everyone")


def annotators(bench, n):
    project = f"annotators{n}"
    bench.project(project, 21, overlap=100)
    people = [long_name(i, 256) for i in range(n)]
    votes = (
        {"id": str(item), "label": f"c{(item + i % 3) % 4}", "annotator": who}
        for i, who in enumerate(people)
        for item in range(20)
    )
    bench.cartal("label", project, bench.file("votes.jsonl", votes))
    call = partial(bench.call, project=project)
    for who in people:
        call("skip", annotator=who, ids=["20"])
    call("project_set", consensus="dawid-skene")
    for op in ("agreement", "conflicts", "votes", "status"):
        call(op)
    call("progress", annotator=people[0])


def labels(bench, n):
    project = f"labels{n}"
    bench.project(project, n + 2 * PAGE, n)
    call = partial(bench.call, project=project)
    page = [{"id": id, "label": "c1"} for id in ids()]
    call("label_check", labels=page)
    call("label", annotator="ana", labels=page)
    call("second_opinion", ids=ids())
    call("retract", annotator="ana", ids=ids())
    call("skip", annotator="ana", ids=ids(first=n))
    call("items", ids=ids())
    call("project_set", overlap=2)
    bench.cartal("export", project, "-o", "/dev/null", "--format", "jsonl")
    bench.copy(project)


def projects(bench, n):
    for i in range(n):
        bench.call("import", project=f"p{n}-{i}", items=[{"text": "one", "label": "x"}])
    assert len(bench.call("projects")["projects"]) >= n
    bench.copy(f"p{n}-0")


AXES = {
    classes: 4096,
    events: 100_000,
    leases: 50_000,
    annotators: 1000,
    labels: 200_000,
    projects: 1000,
}


def rounds(bench):
    call = partial(bench.call, project=f"labels{AXES[labels]}")
    bench.cartal(
        "round", f"labels{AXES[labels]}", "-n", PAGE, "--strategy", "margin", "--epochs", 1
    )
    for op in ("round_show", "round_wait", "round_map"):
        call(op)
    call("predict", ids=ids())
    bench.project("queue", 10, 4)
    call = partial(bench.call, project="queue")
    for _ in range(300):
        call("round_start", strategy="random")
        bench.stack.request("POST", "/v1/round_cancel", {"project": "queue"})
    bench.called.add("round_cancel")
    call("rounds", limit=1000)


def largest_text(bench):
    size = 2**20 - 100
    item = {"id": long_name(1, 1024), "text": "word " * (size // 5), "metadata": {"m": "x" * size}}
    call = partial(bench.call, project="text")
    call("import", items=[item])
    call("next", annotator="ana")
    call("export")


def largest_label(bench):
    bench.project("wide", 20, task="multilabel")
    call = partial(bench.call, project="wide")
    for voter in range(3):
        label = [long_name(voter + i, 64) for i in range(1000)]
        call("label", annotator=f"a{voter}", labels=[{"id": id, "label": label} for id in ids(10)])
    for op in ("history", "votes", "conflicts", "export"):
        call(op)


def largest_settings(bench):
    call = partial(bench.call, project=f"classes{AXES[classes]}")
    call("project_set", guidelines="g" * 2**18, where=[f"key={i}" for i in range(10_000)])
    call("project_set", classes=[long_name(i, 1024) for i in range(AXES[classes])], closed=True)
    call("project_show")


def mirror(bench):
    bench.project("mirrored", PAGE)
    annotation = {"version": 1, "annotator": "ana", "classes": ["x"]}
    tasks = [{"task": id, "id": id, "annotations": [{"ref": id, **annotation}]} for id in ids()]
    bench.call("mirror", project="mirrored", source="tool", tasks=tasks)


def scaling(bench):
    call = partial(bench.call, project="scaling")
    questions = [{"texts": list("abcd"), "best": 0, "worst": 3}] * 200
    items = [{"id": id, "text": f"text {id}"} for id in ids(50_000)]
    call("bws_create", items=items, test=questions, checks=questions, appearances=1)
    for who in (f"a{i}" for i in range(12)):
        for n in (200, PAGE) if who == "a0" else (200,):
            tuples = call("bws_next", annotator=who, n=n)["items"]
            call(
                "bws_judge",
                annotator=who,
                judgments=[{"id": t["id"], "best": 0, "worst": 3} for t in tuples],
            )
    for op in ("bws_status", "bws_items", "bws_judgments", "bws_scores"):
        call(op)
    call("bws_admit", annotator="a0", exclude=True)
    call("bws_next", annotator="a1")


def tokens(bench):
    for i in range(PAGE):
        token = bench.call("token_create", role="annotator", project="queue", annotator=f"a{i}")
    bench.call("token_list")
    bench.call("token_revoke", id=token["id"])
    bench.call("project_delete", project="queue")


def the_rest(bench):
    """Operations that take no more than a project."""
    paths = bench.stack.request("GET", "/openapi.json").json["paths"]
    for op in {path.removeprefix("/v1/") for path in paths if path.count("/") == 2} - bench.called:
        replies = (
            bench.stack.request("POST", f"/v1/{op}", p)
            for p in ({"project": f"labels{AXES[labels]}"}, {})
        )
        if not any(reply.status == 200 for reply in replies):
            print(f"not called: {op}", file=sys.stderr)


def fsync_microseconds(bench):
    """A write's round trip less a read's."""
    with socket.socket(socket.AF_UNIX) as redis:
        redis.connect(str(bench.stack.home / "redis.sock"))

        def trip(command):
            start = time.perf_counter()
            redis.sendall(command)
            redis.recv(100)
            return 1e6 * (time.perf_counter() - start)

        return statistics.median(
            trip(b"INCR probe\r\n") - trip(b"GET probe\r\n") for _ in range(300)
        )


def plain_label_microseconds(bench):
    bench.project("plain", 300)
    bench.redis("CONFIG", "SET", "slowlog-log-slower-than", 30, "slowlog-max-len", 100_000)
    bench.slow_calls()
    for id in ids(300):
        bench.call("label", project="plain", labels=[{"id": id, "label": "x"}])
    return statistics.median(us for us, name in bench.slow_calls() if name == "label")


def limits():
    with running(*NO_BACKUPS) as stack:
        bench = Bench(stack)
        label, fsync = plain_label_microseconds(bench), fsync_microseconds(bench)
        unit = label + fsync
        print(f"A plain label takes {label:.0f} µs, and its fsync {fsync:.0f} µs.\n")
        bench.redis("CONFIG", "SET", "slowlog-log-slower-than", SLOW_MICROSECONDS)
        print_header(
            "Filled", "Longest call", "In plain labels", f"Functions over {ALLOWED_LABELS}"
        )
        steps = [(f"{n:,} {axis.__name__}", partial(axis, n=n)) for axis, n in AXES.items()]
        others = (
            rounds,
            largest_text,
            largest_label,
            largest_settings,
            mirror,
            scaling,
            tokens,
            the_rest,
        )
        for title, step in steps + [(each.__name__.replace("_", " "), each) for each in others]:
            step(bench)
            calls = sorted(bench.slow_calls())
            longest = calls[-1][0] if calls else SLOW_MICROSECONDS
            over = {name: us for us, name in calls if us > ALLOWED_LABELS * unit}
            named = ", ".join(f"`{name}` {us / 1000:.0f} ms" for name, us in over.items())
            print_row(title, f"{longest / 1000:.1f} ms", f"{longest / unit:.0f}", named)


@contextmanager
def annotator_of(bench, project):
    """Gives a function that times one `next`, and gives the item back."""
    connection = http.client.HTTPConnection(urlsplit(bench.stack.url).netloc)
    body = json.dumps({"project": project, "annotator": "ana"})

    def post(op):
        connection.request("POST", f"/v1/{op}", body)
        reply = connection.getresponse()
        assert reply.read() and reply.status == 200

    def probe():
        time.sleep(0.002)
        start = time.perf_counter()
        post("next")
        seconds = time.perf_counter() - start
        post("release")
        return 1000 * seconds

    yield probe
    connection.close()


def p99(times):
    return statistics.quantiles(times, n=100)[-1]


def times_during(bench, probe, command, least):
    """Repeats the command until there are enough."""
    times = []
    while len(times) < least:
        with subprocess.Popen(
            [CARTAL, *map(str, command)], env=bench.stack.env, stdout=subprocess.DEVNULL
        ) as run:
            while run.poll() is None:
                times.append(probe())
        assert run.returncode == 0
    return times


def neighbours(least=500):
    print_header("Another project runs", "p99 of `next`", "Quiet", "Ratio")
    with running(*NO_BACKUPS) as stack:
        bench = Bench(stack)
        bench.project("small", 1000)
        commands = {
            "an import of 100,000 labeled rows": (
                "import",
                "large",
                bench.pool("large", 150_000, 100_000),
            ),
            "a backup": ("backup", "large", "-o", stack.home / "large.cartal"),
            "an export": ("export", "large", "-o", stack.home / "out.jsonl"),
            "a round": ("round", "large"),
        }
        with annotator_of(bench, "small") as probe:
            quiet, busy = [], {}
            for title, command in commands.items():
                quiet += [probe() for _ in range(least)]
                busy[title] = p99(times_during(bench, probe, command, least))
        for title, slow in busy.items():
            print_row(title, f"{slow:.1f} ms", f"{p99(quiet):.1f} ms", f"{slow / p99(quiet):.1f}")


def growth():
    print_header("Axis", "N", "Redis's time at N", "At 10 N", "Ratio")
    sizes = {classes: 400, events: 5000, leases: 5000, annotators: 100, labels: 5000, projects: 100}
    for axis, n in sizes.items():
        seconds = []
        for size in (n, 10 * n):
            with running(*NO_BACKUPS, workers=0) as stack:
                bench = Bench(stack)
                bench.call("projects")
                axis(bench, size)
                seconds.append(bench.function_seconds())
        small, large = seconds
        print_row(
            axis.__name__, f"{n:,}", f"{small:.3f} s", f"{large:.3f} s", f"{large / small:.1f}"
        )


if __name__ == "__main__":
    {"limits": limits, "neighbours": neighbours, "growth": growth}[sys.argv[1]]()
