"""Redis, servers and workers on hosts of their own, which are network namespaces on one bridge."""

import json
import os
import random
import shlex
import subprocess

import pytest

from tests.support.stack import BINARY, wait_for

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="making namespaces needs root")

HOSTS = ("redis", "server1", "server2", "worker1", "worker2")


def address(host):
    return f"10.77.0.{HOSTS.index(host) + 1}"


class Network:
    """The bridge has a namespace too, so nothing here touches the machine's own network."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("CARTAL_")}

    def namespace(self, host):
        return f"cartal-{os.getpid()}-{host}"

    def _command(self, host, line):
        words = [BINARY if word == "cartal" else word for word in shlex.split(line)]
        return ["ip", "netns", "exec", self.namespace(host), *words]

    def run(self, host, line, check=True):
        command = self._command(host, line)
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=120
        )
        assert not (check and done.returncode), done.stderr
        return done

    def start(self, host, line):
        with (self.folder / f"{host}.log").open("w") as log:
            options = {"cwd": self.folder, "env": self.env, "stdout": log, "stderr": log}
            self.processes.append(subprocess.Popen(self._command(host, line), **options))

    def log(self, host):
        return (self.folder / f"{host}.log").read_text()

    def ask(self, server, line):
        output = self.run(server, f"cartal {line} --home {server} --json").stdout
        return [json.loads(row) for row in output.splitlines()]

    def link(self, host, state):
        self.run("switch", f"ip link set {host} {state}")

    def build(self):
        for host in ("switch", *HOSTS):
            subprocess.run(["ip", "netns", "add", self.namespace(host)], check=True)
        self.run("switch", "ip link add name bridge up type bridge")
        for host in HOSTS:
            peer = f"peer name eth0 netns {self.namespace(host)}"
            self.run("switch", f"ip link add {host} up master bridge type veth {peer}")
            self.run(host, f"ip address add {address(host)}/24 dev eth0")
            self.run(host, "ip link set eth0 up")

    def remove(self):
        for process in reversed(self.processes):
            process.kill()
            process.wait()
        for host in ("switch", *HOSTS):
            subprocess.run(["ip", "netns", "delete", self.namespace(host)], check=False)


def write_items(path, n, labeled):
    rng = random.Random(n)
    with path.open("w") as out:
        for i in range(n):
            label = rng.randrange(3)
            words = (f"w{rng.randrange(300) + 100 * label}" for _ in range(12))
            item = {"id": f"{path.stem}{i}", "text": " ".join(words)}
            print(json.dumps(item | ({"label": f"c{label}"} if labeled else {})), file=out)


@pytest.fixture
def network(tmp_path):
    """Two servers on one Redis, with the project "p" and no workers."""
    net = Network(tmp_path)
    try:
        net.build()
        net.start("redis", f"redis-server --bind {address('redis')} --requirepass secret")
        net.run("redis", "cartal keygen server.key")
        (tmp_path / "allowed").write_text(net.run("redis", "cartal keygen worker.key").stdout)
        for server in ("server1", "server2"):
            net.start(
                server,
                f"cartal serve --home {server} --workers 0 --heartbeat-timeout 3 "
                f"--redis redis://:secret@{address('redis')} --bind tcp://{address(server)}:7733 "
                "--curve-key server.key --curve-allow allowed",
            )
        wait_for(lambda: all("server_started" in net.log(s) for s in ("server1", "server2")))
        write_items(tmp_path / "seed.jsonl", 100, labeled=True)
        write_items(tmp_path / "pool.jsonl", 20_000, labeled=False)
        net.ask("server1", "import p seed.jsonl pool.jsonl")
        yield net
    finally:
        net.remove()


def start_worker(net, worker, server):
    token = net.ask(server, "token create --role worker")[0]["token"]
    net.start(
        worker,
        f"cartal worker --name {worker} --connect tcp://{address(server)}:7733 --token {token} "
        "--server-key server.key.pub --curve-key worker.key --cache-size 0",
    )


def start_slow_round(net):
    """The narrow link keeps worker1 in its first job until the test cuts something."""
    net.run("switch", "tc qdisc add dev worker1 root tbf rate 400kbit burst 16kb limit 64kb")
    start_worker(net, "worker1", "server1")
    net.ask("server1", "round p --no-wait")
    wait_for(lambda: any(worker["job"] for worker in net.ask("server1", "workers")))


def sample(net, seed=0):
    line = f"cartal sample --labeled seed.jsonl --pool pool.jsonl --seed {seed} --json"
    return [json.loads(row) for row in net.run("redis", line).stdout.splitlines()]


def test_a_worker_is_cut_off_and_returns(network):
    start_slow_round(network)
    start_worker(network, "worker2", "server1")
    network.link("worker1", "down")
    assert network.ask("server1", "rounds wait p 1") == sample(network)
    assert "worker worker1 stopped answering" in network.log("server1")

    network.run("switch", "tc qdisc delete dev worker1 root")
    network.link("worker1", "up")
    network.link("worker2", "down")
    wait_for(lambda: [w["name"] for w in network.ask("server1", "workers")] == ["worker1"])
    assert network.ask("server1", "round p --seed 1") == sample(network, seed=1)


def test_a_server_is_cut_off_and_returns(network):
    start_slow_round(network)
    start_worker(network, "worker2", "server2")
    network.link("server1", "down")
    assert network.ask("server2", "rounds wait p 1") == sample(network)
    published = network.ask("server2", "rounds show p 1")
    assert published[0]["attempts"] == 2
    refused = network.run("server1", "cartal status p --home server1", check=False)
    assert refused.returncode == 1
    assert "retry" in refused.stderr

    network.run("switch", "tc qdisc delete dev worker1 root")
    network.link("server1", "up")
    network.link("worker2", "down")
    wait_for(lambda: not network.ask("server2", "workers"))
    wait_for(lambda: network.ask("server1", "workers"))
    assert network.ask("server1", "round p --seed 1") == sample(network, seed=1)
    assert network.ask("server1", "rounds show p 1") == published
