"""The Debian package, its systemd units, and the Dockerfile that installs it."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from tests.slow.deploy.programs import ITEMS, assert_a_round_runs, output, running, wait_for_server
from tests.support.stack import BINARY, ROOT

PACKAGE = os.environ["CARTAL_DEB"]
UNITS = ["cartal.service", "cartal-worker.service"]
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="a chroot needs root")


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """A minimal Debian on which the Dockerfile's last stage has been replayed."""
    root = tmp_path_factory.mktemp("image")
    root.chmod(0o755)
    output("debootstrap", "--variant=minbase", "bookworm", root)
    (root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")  # start no service
    (root / "usr/sbin/policy-rc.d").chmod(0o755)
    shutil.copy(PACKAGE, root / "tmp")
    last_stage = (ROOT / "deploy/docker/Dockerfile").read_text().split("\nFROM ")[-1]
    (step,) = re.findall(r"^RUN (.*)", last_stage.replace("\\\n", ""), re.MULTILINE)
    output("chroot", root, "sh", "-c", step)
    yield root
    shutil.rmtree(root)


def test_lintian_finds_only_what_is_known():
    known = [
        "no-copyright-file",  # the project has chosen no licence
        "non-standard-file-perm",  # the worker's settings hold a token
        "link-to-shared-library-in-wrong-package",  # these two: one package holds everything
        "package-name-doesnt-match-sonames",
    ]
    assert output("lintian", "--suppress-tags", ",".join(known), PACKAGE) == ""


@needs_root
def test_the_image_runs_a_round_as_its_user(image):
    script = """
        export CARTAL_HOME=/var/lib/cartal XDG_CACHE_HOME=/var/cache/cartal
        trap 'cartal down >&2' EXIT
        cartal up >&2; cartal import p - --format csv >&2; cartal round p -n 1
    """
    enter = f'mount -t proc proc {image}/proc; chroot --userspec=10001:10001 {image} sh -ec "$0"'
    assert "a ripe saw" in output("unshare", "--mount", "sh", "-ec", enter, script, input=ITEMS)


@needs_root
@pytest.mark.parametrize("unit", UNITS)
def test_a_unit_is_valid_and_confined(image, unit):
    shutil.copytree(
        "/lib/systemd/system",
        image / "lib/systemd/system",
        True,
        dirs_exist_ok=True,
        ignore=lambda folder, names: [n for n in names if n != "sysinit.target"],
    )
    output(
        "systemd-analyze", "verify", "--man=no", "--recursive-errors=no", f"--root={image}", unit
    )
    output(
        "systemd-analyze", "security", "--offline=yes", "--threshold=15", f"--root={image}", unit
    )


def system_calls_of(group):
    names = re.findall(r"^    ([@\w-]+)$", output("systemd-analyze", "syscall-filter", group), re.M)
    return {call for name in names for call in (system_calls_of(name) if "@" in name else [name])}


def test_the_units_allow_every_system_call_of_a_round(tmp_path):
    home, trace = tmp_path / "home", tmp_path / "trace"
    serve = [BINARY, "serve", "--home", home, "--http", "127.0.0.1:0"]
    with running("strace", "-f", "-o", trace, *serve) as strace:
        wait_for_server(home)
        server = int(Path(f"/proc/{strace.pid}/task/{strace.pid}/children").read_text())
        try:
            assert_a_round_runs(home)
        finally:
            os.kill(server, signal.SIGTERM)
            strace.wait(60)
    used = set(re.findall(r"^\d+ +(\w+)\(", trace.read_text(), re.MULTILINE))
    assert "fdatasync" in used
    assert used - system_calls_of("@system-service") == set()
