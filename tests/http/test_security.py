"""Who gets in. Everything here stays on loopback, or in a network namespace without a way out."""

import base64
import hashlib
import shutil
import subprocess

import pytest

from cartal import CartalError, Client
from tests.support.stack import BINARY, free_port, wait_for


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.example"},
        {"Host": "localhost.other.example", "Origin": "http://localhost.other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
)
def test_another_sites_page_needs_a_token(shared_stack, headers):
    for path in ["/v1/projects", "/v1/files/export", "/metrics", "/label-studio/p/health"]:
        reply = shared_stack.request("GET", path, headers=headers)
        assert (reply.status, "needs a token" in reply.message) == (403, True)
        assert "Access-Control-Allow-Origin" not in reply.headers
    token = shared_stack.token("admin")
    assert shared_stack.request("GET", "/v1/projects", None, token, headers).status == 200


@pytest.mark.parametrize("host", ["localhost:9000", "127.0.0.1", "[::1]:80", "LOCALHOST"])
def test_the_servers_own_pages_need_none(shared_stack, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert shared_stack.request("POST", "/v1/whoami", headers=headers).json == {"role": "admin"}


@pytest.mark.parametrize(
    "header", ["Bearer wrong", "Bearer ", "Bearer", "Basic", "Basic !", "Basic YTo=", "Token a", ""]
)
def test_bad_credentials_never_fall_back_to_none(shared_stack, header):
    reply = shared_stack.request("GET", "/v1/whoami", headers={"Authorization": header})
    assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_a_token_is_stored_hashed_and_can_be_revoked(stack):
    scope = ["--role", "annotator", "--project", "p", "--annotator", "ana"]
    token = stack.cartal("token", "create", *scope).strip()
    basic = {"Authorization": "Basic " + base64.b64encode(f"any:{token}".encode()).decode()}
    holder = {"role": "annotator", "project": "p", "annotator": "ana"}
    assert stack.call("whoami", token) == holder
    assert stack.request("GET", "/v1/whoami", headers=basic).json == holder

    stored = b"".join(path.read_bytes() for path in stack.home.rglob("*") if path.is_file())
    assert hashlib.sha256(token.encode()).hexdigest().encode() in stored
    assert token.encode() not in stored

    (listed,) = stack.json("token", "list")
    assert listed == {**holder, "id": listed["id"], "created": listed["created"]}
    stack.cartal("token", "revoke", listed["id"])
    assert stack.request("GET", "/v1/whoami", token=token).status == 401
    assert "revoked" in stack.run("status", "p", "--token", token).stderr
    assert stack.run("token", "revoke", listed["id"]).returncode == 1


def test_a_projects_admin_cannot_widen_its_reach(stack):
    other = stack.call("token_create", role="admin")
    token = stack.token("admin", project="p")
    assert stack.call("token_create", token, role="admin")["project"] == "p"
    assert stack.call("token_create", token, role="admin", project=None)["project"] == "p"
    assert {t["project"] for t in stack.call("token_list", token)["tokens"]} == {"p"}
    for op, params, status in [
        ("token_create", {"role": "admin", "project": "q"}, 403),
        ("token_create", {"role": "worker", "project": "q"}, 403),
        ("token_revoke", {"id": other["id"]}, 404),
    ]:
        assert stack.request("POST", f"/v1/{op}", params, token).status == status


def test_a_projects_worker_gets_only_that_projects_jobs(start_stack):
    stack = start_stack(workers=0)
    for project in ["theirs", "mine"]:
        stack.call("import", project=project, items=[{"id": "1", "text": "a text"}])
    token = stack.token("worker", project="mine")
    stack.call("round_start", project="theirs")
    with stack.background("worker", "--connect", stack.endpoint, "--token", token):
        assert len(stack.json("round", "mine", "-n", 1)) == 1
        assert stack.call("round_show", project="theirs")["state"] != "done"
    assert stack.request("GET", "/metrics", token=token).status == 403


def test_tokens_end_with_their_project(shared_stack):
    shared_stack.call("project_create", project="brief")
    token = shared_stack.token("annotator", project="brief", annotator="ana")
    shared_stack.call("project_delete", project="brief")
    assert shared_stack.request("GET", "/v1/whoami", token=token).status == 401


def test_an_annotator_learns_nothing_of_others_labels(shared_stack):
    call = shared_stack.call
    call("project_create", project="blind", overlap=2, classes=["x", "y"])
    call("project_create", project="unrelated")
    call("import", project="blind", items=[{"id": "1", "text": "a text"}])
    call("label", project="blind", annotator="bo", labels=[{"id": "1", "label": "x"}])
    token = shared_stack.token("annotator", project="blind", annotator="ana")
    assert [each["project"] for each in call("projects", token)["projects"]] == ["blind"]
    assert call("next", token)["items"] == [{"id": "1", "text": "a text"}]
    assert call("history", token)["events"] == call("history", token, id="1")["events"] == []
    assert shared_stack.request("POST", "/v1/undo", token=token).status == 409
    labels = [{"id": "1", "label": "y"}]
    final = shared_stack.request("POST", "/v1/label", {"labels": labels, "final": True}, token)
    assert final.status == 403
    assert call("label", token, labels=labels)["added"] == 1
    assert [event["annotator"] for event in call("history", token, id="1")["events"]] == ["ana"]
    assert call("undo", token)["restored"] == []


def test_the_routes_beside_the_operations_keep_to_roles(shared_stack):
    for project in ["mine", "theirs"]:
        shared_stack.call("import", project=project, items=[{"id": "1", "text": "a text"}])
    tokens = {
        "admin": shared_stack.token("admin"),
        "owner": shared_stack.token("admin", project="mine"),
        "annotator": shared_stack.token("annotator", project="mine", annotator="ana"),
        "worker": shared_stack.token("worker"),
    }

    def admitted(method, path, body=None):
        statuses = {
            n: shared_stack.request(method, path, body, t).status for n, t in tokens.items()
        }
        assert set(statuses.values()) <= {200, 403}, path
        return {name for name, status in statuses.items() if status == 200}

    assert admitted("GET", "/metrics") == {"admin", "worker"}
    for project, admins in [("mine", {"admin", "owner"}), ("theirs", {"admin"})]:
        query = f"project={project}&name=a.csv"
        assert admitted("GET", f"/v1/files/export?project={project}") == admins
        assert admitted("GET", f"/v1/files/backup?project={project}") == admins
        assert admitted("POST", f"/v1/files/import?{query}", "text\nb\n") == admins
        assert admitted("POST", f"/v1/files/labels?{query}", "id,label\n1,x\n") == admins
        assert admitted("POST", f"/label-studio/{project}/webhook", "{}") == admins


def test_behind_a_proxy_even_loopback_needs_a_token(start_stack):
    stack = start_stack("--behind-proxy", workers=0)
    for path in ["/v1/whoami", "/v1/files/export?project=p", "/metrics", "/label-studio/p/health"]:
        assert stack.request("GET", path).status == 401
    for path in ["/", "/healthz", "/openapi.json"]:
        assert stack.request("GET", path, headers={"Host": "label.example"}).status == 200
    assert stack.call("whoami", stack.cartal("token", "create", "--role", "admin").strip())


def test_http_on_a_unix_socket(start_stack, tmp_path):
    path = tmp_path / "http.sock"
    stack = start_stack(http=f"unix:{path}", workers=0)
    command = ["curl", "-sS", "--noproxy", "*", "--unix-socket", path, "http://localhost/v1/whoami"]
    assert b"admin" in subprocess.check_output(command)
    assert path.stat().st_mode & 0o007 == 0
    stack.stop()
    assert not path.exists()


@pytest.fixture
def tls(tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -days 1 -subj /CN=test -addext"
    files = ["subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    return ["--tls-cert", str(certificate), "--tls-key", str(key)]


def test_https(start_stack, tls):
    stack = start_stack(*tls, workers=0)
    with Client(stack.url, ca_file=tls[1]) as client:
        assert client.call("whoami") == {"role": "admin"}
    with Client(stack.url) as client, pytest.raises(CartalError, match="cannot trust"):
        client.call("whoami")


def test_wrong_tls_files_are_named(shared_stack, tls, tmp_path):
    serve = ["serve", "--home", tmp_path / "home", "--http", "127.0.0.1:0"]
    assert "go together" in shared_stack.run(*serve, *tls[:2]).stderr
    swapped = shared_stack.run(*serve, "--tls-cert", tls[3], "--tls-key", tls[1])
    assert (swapped.returncode, "not a PEM certificate" in swapped.stderr) == (1, True)


def make_keys(stack, folder):
    for name in ["server", "known", "stranger"]:
        stack.cartal("keygen", folder / name)
    shutil.copy(folder / "known.pub", folder / "allowed")
    return ["--curve-key", str(folder / "server"), "--curve-allow", str(folder / "allowed")]


def test_keygen_keeps_secrets_and_replaces_nothing(shared_stack, tmp_path):
    key = tmp_path / "key"
    assert shared_stack.cartal("keygen", key) == (tmp_path / "key.pub").read_text()
    assert key.stat().st_mode & 0o077 == 0
    before = key.read_text()
    assert shared_stack.run("keygen", key).returncode == 1
    assert key.read_text() == before
    mixed_up = ["--server", shared_stack.endpoint, "--server-key", key, "--curve-key", key]
    assert f"{key}:1" in shared_stack.run("status", "p", *mixed_up).stderr


def test_curve_admits_only_listed_keys_with_tokens(shared_stack, start_stack, tmp_path):
    endpoint = f"tcp://127.0.0.1:{free_port()}"
    stack = start_stack("--bind", endpoint, *make_keys(shared_stack, tmp_path), workers=0)
    token = stack.token("admin")

    def keys(name):
        return {"server_key": str(tmp_path / "server.pub"), "curve_key": str(tmp_path / name)}

    def flags(name):
        return ["--server-key", tmp_path / "server.pub", "--curve-key", tmp_path / name]

    def refusal(*args):
        return stack.run("token", "list", "--server", endpoint, *args).stderr

    assert stack.json("token", "list", "--server", endpoint, "--token", token, *flags("known"))
    assert "needs a token" in refusal(*flags("known"))
    assert "CURVE" in refusal("--token", token, *flags("stranger"))
    with Client(endpoint, token=token, retry=0) as plain, pytest.raises(CartalError):
        plain.call("whoami")
    with Client(endpoint, token=token, **keys("stranger")) as stranger:
        with pytest.raises(CartalError, match="CURVE"):
            stranger.call("whoami")
        assert "peer_refused" in stack.log()
        # The list as an editor on Windows would save it, and without a restart.
        line = (tmp_path / "stranger.pub").read_text().strip()
        with open(tmp_path / "allowed", "a", newline="\r\n") as allowed:
            allowed.write(f"\n# laptops\n  {line}  Ana's\n")
        assert stranger.call("whoami") == {"role": "admin"}

    stack.call("import", project="p", items=[{"id": str(i), "text": f"t {i}"} for i in range(9)])
    command = [BINARY, "worker", "--connect", endpoint, "--token", stack.token("worker")]
    with subprocess.Popen([*command, *flags("known")], stderr=subprocess.DEVNULL) as worker:
        try:
            wait_for(lambda: stack.call("workers")["workers"])
            assert len(stack.json("round", "p", "-n", 3)) == 3
        finally:
            worker.terminate()


@pytest.fixture
def isolated(tmp_path):
    """Runs a shell script in a network namespace that has only a loopback interface."""
    unshare = ["unshare", "--map-root-user", "--net", "sh", "-ec"]
    if subprocess.run([*unshare, "ip link set lo up"], capture_output=True).returncode:
        pytest.skip("needs network namespaces")

    def run(script):
        start = f'ip link set lo up; export CARTAL_HOME=home; cartal() {{ "{BINARY}" "$@"; }}; '
        end = "trap 'cartal down 2>/dev/null || true' EXIT; "
        command = [*unshare, start + end + script]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run


@pytest.mark.parametrize(
    ("option", "remedy"),
    [
        ("--http 0.0.0.0:8080", "--tls-cert"),
        ("--http [::]:8080", "--behind-proxy"),
        ("--bind tcp://0.0.0.0:7733", "--curve-key"),
        ("--bind 'tcp://*:7733'", "--curve-allow"),
    ],
)
def test_an_open_address_is_refused_without_credentials(isolated, option, remedy):
    done = isolated(f"cartal up --workers 0 {option}")
    assert (done.returncode, remedy in done.stderr) == (2, True), done.stderr


def test_an_open_address_asks_everyone_for_a_token(isolated, tls):
    curl = f"curl -sS --noproxy '*' --cacert {tls[1]} https://127.0.0.1:8443/v1/whoami"
    done = isolated(
        f"cartal up --workers 0 --http 0.0.0.0:8443 {' '.join(tls)} >&2; {curl}; "
        f'{curl} -H "Authorization: Bearer $(cartal token create --role worker)"'
    )
    without, with_token = done.stdout.splitlines()
    assert "needs a token" in without
    assert with_token == '{"role":"worker"}'
