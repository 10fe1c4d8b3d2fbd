"""Seeded damage to a stopped stack's files. `make test-damage` runs the long form.

In each case every acknowledged label is there or the user is told, nothing hangs, and no damaged
file is changed without a copy.
"""

import os
import random
import shutil
from collections import Counter

import pytest

from tests.support.stack_home import Home

CASES = int(os.environ.get("CARTAL_DAMAGE_CASES", "6"))
KINDS = ["plain", "backed up", "rewritten", "killed"]


def flip(data, rng):
    at = rng.randrange(len(data))
    return data[:at] + bytes([data[at] ^ rng.choice([1 << rng.randrange(8), 255])]) + data[at + 1 :]


def flips(data, rng):
    for _ in range(rng.randrange(2, 30)):
        data = flip(data, rng)
    return data


def longer_length(data, rng):
    """What Redis takes for a torn write."""
    at = data.find(b"\r\n$", rng.randrange(len(data)))
    return flip(data, rng) if at < 0 else data[: at + 3] + b"999999" + data[at + 3 :]


def some_size(rng):
    return int(2 ** rng.uniform(0, 16))


def cut(data, rng):
    return data[: rng.choice([rng.randrange(len(data)), max(len(data) - some_size(rng), 0)])]


def zeros_inside(data, rng):
    at = rng.randrange(len(data))
    size = min(some_size(rng), len(data) - at)
    return data[:at] + bytes(size) + data[at + size :]


def zeros_over_the_end(data, rng):
    size = min(some_size(rng), len(data))
    return data[:-size] + bytes(size)


def zeros_after(data, rng):
    return data + bytes(some_size(rng))


def torn_write(data, rng):
    write = b"*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n*1\r\n$4\r\nEXEC\r\n"
    return data + write[: rng.randrange(1, len(write))] + bytes(rng.choice([0, some_size(rng)]))


def removal(data, rng):
    return None


DAMAGES = [flip, cut, zeros_inside, removal, longer_length, zeros_after, flips, torn_write]
DAMAGES += [zeros_over_the_end]


def apply_damage(home, damage, rng):
    """Returns the file or folder that it hit."""
    if damage is removal and rng.random() < 0.25:
        folder = rng.choice([home.log, home.log.parent, home.path / "progress"])
        shutil.rmtree(folder)
        return folder
    others = [
        path for path in [*home.data_files(), home.log / "../redis.conf"] if path.stat().st_size
    ]
    path = home.increment() if rng.random() < 0.55 else rng.choice(others)
    data = damage(path.read_bytes(), rng)
    path.unlink() if data is None else path.write_bytes(data)
    return path


def check_start(home, damaged):
    assert home.labels() == home.acknowledged
    copies = [path.read_bytes() for path in home.path.glob("before-repair/*")]
    for path, data in damaged.items():
        assert path.read_bytes().startswith(data) or data in copies, path
    return "repaired itself" if copies else "started"


def check_recovery(home, copy):
    before = home.digests()
    recovery = home.run("recover", copy.path)
    assert recovery.returncode == 0, recovery.stderr
    assert home.digests() == before
    with copy.up() as started:
        assert (started.returncode, started.stderr) == (0, "")
        labels = copy.labels()
    assert labels.items() <= home.acknowledged.items()
    if "nothing is missing" in recovery.stderr:
        assert labels == home.acknowledged
    else:
        assert "changes may be missing" in recovery.stderr
    return "recovered in full" if labels == home.acknowledged else "recovered in part"


@pytest.fixture(scope="module")
def outcomes():
    counts = Counter()
    yield counts
    if "CARTAL_DAMAGE_CASES" in os.environ:
        print(f"\n{dict(counts)}")


@pytest.mark.parametrize("seed", range(CASES))
def test_damage_is_harmless_or_named(copy_of, tmp_path, outcomes, seed):
    rng = random.Random(seed)
    home = copy_of(KINDS[seed % len(KINDS)], tmp_path / "home")
    damage = DAMAGES[seed % len(DAMAGES)]
    hit = apply_damage(home, damage, rng)
    before = home.digests()
    damaged = {path: path.read_bytes() for path in home.log.glob("appendonly.aof.[0-9]*")}
    with home.up() as started:
        if started.returncode == 0:
            outcomes[check_start(home, damaged)] += 1
    if started.returncode != 0:
        assert not (hit in damaged and damage in (zeros_after, torn_write))
        assert "damaged" in started.stderr and "cartal recover" in started.stderr
        assert home.digests() == before
        outcomes[check_recovery(home, Home(tmp_path / "copy"))] += 1
    shutil.rmtree(tmp_path)
