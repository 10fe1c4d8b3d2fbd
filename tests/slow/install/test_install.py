"""cartal as its users get it: installed outside the checkout, from a clone or from the package."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.stack import ROOT

WORDS = {"fruit": ["apple", "pear", "plum", "fig"], "tool": ["saw", "drill", "file", "axe"]}


def sh(command, **options):
    done = subprocess.run(["bash", "-ec", command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def clean_env(**variables):
    ours = ("CARTAL_", "MAKE", "MFLAGS", "BUILD")
    return {k: v for k, v in os.environ.items() if not k.startswith(ours)} | variables


def from_clone(folder):
    sh(f"git clone -q file://{ROOT} clone", cwd=folder)
    install = f"make install CFLAGS=-O0 PREFIX=/opt/cartal DESTDIR='{folder}/root'"
    sh(install, cwd=folder / "clone", env=clean_env())
    shutil.rmtree(folder / "clone")
    return folder / "root/opt/cartal"


def from_package(folder):
    sh('apt-get install --simulate "$CARTAL_DEB" && dpkg-deb -x "$CARTAL_DEB" root', cwd=folder)
    return folder / "root/usr"


@pytest.fixture(scope="module", params=[from_package, from_clone])
def prefix(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("installed"))


@pytest.fixture
def user(prefix, tmp_path):
    """Runs commands in a folder that holds a seed and a pool."""
    seed = [f"a {word},{label}" for label, words in WORDS.items() for word in words]
    pool = [f"{a} or {b}" for a in WORDS["fruit"] for b in WORDS["tool"] + WORDS["fruit"]]
    (tmp_path / "seed.csv").write_text("\n".join(["text,label", *seed]))
    (tmp_path / "pool.csv").write_text("\n".join(["text", *pool]))
    env = clean_env(PATH=f"{prefix}/bin:{os.environ['PATH']}", CARTAL_HOME=str(tmp_path / "home"))
    yield lambda command: sh(command, cwd=tmp_path, env=env)
    subprocess.run([prefix / "bin/cartal", "down"], env=env, capture_output=True, check=False)


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_a_round_runs_and_its_labels_survive_a_restart(user):
    user("cartal up; cartal import p seed.csv pool.csv")
    batch = user("cartal round p -n 5 --json")
    assert batch == user("cartal sample --labeled seed.csv --pool pool.csv -n 5 --json")
    ids = [json.loads(line)["id"] for line in batch.splitlines()]
    user(f"printf 'id,label\\n{ids[0]},tool\\n' | cartal label p -; cartal down; cartal up")
    assert (len(ids), json.loads(user("cartal status p --json"))["labeled"]) == (5, 9)


def test_the_manuals_program_builds_with_pkg_config(user, prefix, tmp_path):
    (tmp_path / "pick.c").write_text(code_blocks("docs/library.md", "c")[0])
    description = next(prefix.glob("lib/**/cartal.pc"))
    root = next(parent for parent in prefix.parents if parent.name == "root")
    flags = user(f"PKG_CONFIG_SYSROOT_DIR={root} pkg-config --cflags --libs {description}").strip()
    user(f"cc -std=c99 -Wall -Wextra -pedantic -Werror pick.c {flags}")
    assert user(f"LD_LIBRARY_PATH={description.parents[1]} ./a.out") == "a ripe saw\n"


def test_the_library_exports_its_header_and_no_more(prefix):
    declared = re.findall(r"\b(cartal_\w+)\(", (prefix / "include/cartal.h").read_text())
    exported = sh(f"nm -D --defined-only -j {next(prefix.glob('lib/**/libcartal.so'))}").split()
    assert sorted(exported) == sorted(declared)


def test_the_man_page_renders_without_a_warning(user, prefix):
    page = next(Path(prefix, "share/man/man1").glob("cartal.1*"))
    assert user(f"zcat -f {page} | groff -man -ww -z -Tutf8 -k 2>&1") == ""
    assert "cartal round PROJECT" in user(f"zcat -f {page} | groff -man -Tascii -P-cbou -k")


@pytest.mark.parametrize(
    "line, expected",
    [
        ("samp", ["sample"]),
        ("bws sc", ["score"]),
        ("rounds show --se", ["--server", "--server-key"]),
        ("round p --strategy mar", ["margin"]),
        ("sample --pool ''", []),
    ],
)
def test_bash_completes(user, prefix, line, expected):
    script = f"""
        . {prefix}/share/bash-completion/completions/cartal
        COMP_WORDS=(cartal {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _cartal; echo "${{COMPREPLY[@]}}"
    """
    assert user(script).split() == expected
