"""What an operator can hold callers to."""

import json

import pytest

from tests.support.stack import free_port, wait_for
from tests.support.stack_redis import redis_cli

ITEMS = [{"id": str(i), "text": f"text {i}"} for i in range(30)]


def make_token(stack, key, token=None, **params):
    headers = {"Idempotency-Key": key}
    return stack.request("POST", "/v1/token_create", {"role": "admin", **params}, token, headers)


@pytest.mark.parametrize("kind", ["tcp", "abstract", "file"])
def test_once_http_needs_tokens_no_stranger_rules_through_zeromq(start_stack, tmp_path, kind):
    endpoint = {
        "tcp": f"tcp://127.0.0.1:{free_port()}",
        "abstract": f"ipc://@{tmp_path}",
        "file": f"ipc://{tmp_path}/workers.sock",
    }[kind]
    stack = start_stack("--behind-proxy", "--bind", endpoint, workers=0)
    refused = stack.run("projects", "--server", endpoint)
    assert refused.returncode == 1 and "token" in refused.stderr
    token = stack.cartal("token", "create", "--role", "admin").strip()
    stack.cartal("projects", "--server", endpoint, "--token", token)
    if kind == "file":
        with stack.background("worker", "--connect", endpoint, "--cache-size", 0):
            wait_for(lambda: stack.json("workers"))


def test_a_token_expires_and_makes_none_that_outlives_it(start_stack):
    stack = start_stack("--token-ttl", 3600, workers=0)
    brief = stack.call("token_create", role="admin", ttl=1)
    usual = stack.call("token_create", role="admin")
    long = stack.call("token_create", role="admin", ttl=10**8)
    assert brief["expires"] < usual["expires"] < long["expires"]
    child = stack.call("token_create", usual["token"], role="worker", ttl=10**8)
    assert child["expires"] == usual["expires"]

    wait_for(lambda: stack.request("GET", "/v1/whoami", token=brief["token"]).status == 401)
    assert (
        f"expired at {brief['expires']}" in stack.run("projects", "--token", brief["token"]).stderr
    )
    assert stack.call("whoami", usual["token"]) == {"role": "admin"}
    assert brief["expires"] in stack.cartal("token", "list")


def test_a_retried_token_create_makes_one_token_and_stores_no_secret(shared_stack):
    stack, key = shared_stack, "a-key-of-the-callers"
    first = make_token(stack, key, note="retried").json
    assert make_token(stack, key, note="retried").json == first
    assert "expires" not in first and stack.call("whoami", first["token"])
    assert [t["id"] for t in stack.json("token", "list") if t.get("note") == "retried"] == [
        first["id"]
    ]
    assert make_token(stack, key, note="another").status == 409
    assert make_token(stack, key, first["token"], note="retried").json["token"] != first["token"]

    stored = b"".join(path.read_bytes() for path in stack.home.rglob("*.aof"))
    assert first["token"][7:].encode() not in stored and key.encode() not in stored


def test_tokens_come_in_pages_and_end_with_their_project_indexed_or_not(shared_stack):
    stack = shared_stack
    for project in ["big", "big0", "big.x"]:
        stack.call("project_create", project=project)
        stack.token("admin", project=project)
    for _ in range(250):
        stack.token("worker", project="big")
    assert len(stack.call("token_list", project="big")["tokens"]) == 251
    assert redis_cli(stack.home, "DEL", "cartal:tokens:index") == "1"  # as earlier releases left it
    stack.call("project_delete", project="big")
    left = [token["project"] for token in stack.call("token_list")["tokens"] if "project" in token]
    assert sorted(left) == ["big.x", "big0"]


def test_leases_are_capped_and_end_with_their_token(start_stack):
    stack = start_stack("--max-leases", 10, "--max-lease-ttl", 60, workers=0)
    stack.call("import", project="p", items=ITEMS)
    made = stack.call("token_create", role="annotator", project="p", annotator="ana")
    taken = stack.call("next", made["token"], n=1000, ttl=86400)
    assert (len(taken["items"]), taken["ttl"]) == (10, 60)
    assert stack.call("next", made["token"])["items"] == []
    assert stack.call("token_revoke", id=made["id"]) == {"id": made["id"]}
    assert stack.call("status", project="p")["leased"] == 0


def test_each_token_has_a_rate_limit_of_its_own(start_stack):
    stack = start_stack("--rate-limit", 0.01, workers=0)
    hasty, other, worker = stack.token("admin"), stack.token("admin"), stack.token("worker")
    assert stack.request("GET", "/v1/projects", token=hasty).status == 200
    refused = stack.request("POST", "/v1/project_create", {"project": "p"}, hasty)
    assert refused.status == 429 and 1 <= int(refused.headers["Retry-After"]) <= 100
    assert refused.json["error"]["code"] == "unavailable" and "rate limit" in refused.message
    assert stack.call("projects", other) == {"projects": []}
    assert all(stack.call("whoami", token) for token in [worker, worker, None, None])
    assert hasty not in stack.log() and "rate_limited" in stack.log()


def test_a_command_waits_its_turn(start_stack):
    stack = start_stack("--rate-limit", 2, workers=0)
    token = stack.token("admin")
    wait_for(lambda: stack.request("GET", "/v1/projects", token=token).status == 429)
    assert stack.json("projects", "--token", token) == []


def test_projects_load_only_the_models_that_the_operator_lists(start_stack):
    stack = start_stack("--allow-encoder", "/models/good", workers=0)
    stack.call("import", project="p", items=ITEMS)
    for choice in [{"encoder": "/models/good/../bad"}, {"learner": "bilstm:/models/good"}]:
        refused = stack.request("POST", "/v1/round_start", {"project": "p", **choice})
        assert refused.status == 403 and f"--allow-{next(iter(choice))}" in refused.message
    assert stack.call("rounds", project="p") == {"rounds": []}
    assert stack.call("round_start", project="p", encoder="/models/good", learner="sgd")


@pytest.mark.parametrize("value, count", [("{}", 2_700_000), ("[]", 200_001), ("0", 1_000_001)])
def test_a_body_of_too_many_values_is_refused(shared_stack, value, count):
    body = '{"project": "p", "items": [' + ",".join([value] * count) + "]}"
    refused = shared_stack.request("POST", "/v1/import", body)
    assert refused.status == 413 and "values at most" in refused.message


def test_punctuation_in_a_text_counts_as_no_value(shared_stack):
    items = [{"id": str(i), "text": f'{i} \\" ' + "{},[" * 10_000} for i in range(30)]
    body = json.dumps({"project": "braces", "items": items})
    assert shared_stack.request("POST", "/v1/import", body).json["added"] == 30
