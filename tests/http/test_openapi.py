"""The OpenAPI document, held against the server that serves it."""

import json
from urllib.parse import urlencode

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from tests.support.stack import ROOT, wait_for

ITEMS = [
    {"id": f"i{i}", "text": f"{['bad', 'good'][i % 2]} text {i}", "label": ["x", "y"][i % 2]}
    for i in range(8)
] + [{"id": f"u{i}", "text": f"other text {i}"} for i in range(30)]

# What a required parameter gets, and what an operation needs beyond those.
VALUES = {
    "project": "p",
    "annotator": "ana",
    "ids": ["i0"],
    "items": [{"id": "new", "text": "a new text"}],
    "labels": [{"id": "u0", "label": "x"}],
    "role": "worker",
    "model": "tone",
    "text": "A review.",
    "texts": ["A review."],
    "source": "elsewhere",
    "upload": "u",
    "part": 0,
    "parts": 1,
    "class": "x",
    "classes": ["x"],
    "description": "A class",
    "from": "x",
    "to": "z",
    "into": "y",
}
# These work in turn on a project of their own.
EDITS = {
    "classes_describe": {},
    "classes_rename": {},
    "classes_merge": {"classes": ["z"], "into": "w"},
    "classes_split": {"class": "w", "into": ["v", "x"]},
    "classes_remove": {},
    "items_label": {"ids": ["i0", "i2"], "as": "v"},
    "items_accept": {},
    "items_requeue": {"ids": ["i0"]},
    "items_remove": {"ids": ["i0"]},
    "items_erase": {"ids": ["i0"]},
    "items_edit": {"items": [{"id": "i1", "text": "a better text"}]},
    "edit_undo": {},
}
EXTRAS = {
    "project_create": {"project": "brief"},
    "project_delete": {"project": "brief"},
    "bws_create": {"project": "other-scale", "from": "p", "whole": True},
    "predict": {"texts": ["good"]},
    "label": {"annotator": "ana"},
    "import_part": {"items": [{"id": "staged", "text": "a staged text"}]},
    "label_part": {"labels": [{"id": "u2", "label": "x"}]},
    "flag": {"id": "i0"},
    "suggest": {"suggestions": [{"id": "u1", "label": "x"}]},
    "round_show": {"round": 1},
    "round_wait": {"round": 1},
}


@pytest.fixture(scope="module")
def document(shared_stack):
    return shared_stack.request("GET", "/openapi.json").json


def operations(document):
    paths = document["paths"].items()
    return {p[4:]: m for p, m in paths if p.startswith("/v1/") and not p.startswith("/v1/files/")}


def schema_of(holder):
    return holder["content"]["application/json"]["schema"]


def check_result(method, reply):
    """Stricter than the document, which leaves room for later versions' keys."""
    assert reply.status == 200, (method["operationId"], reply.body)
    schema = {**schema_of(method["responses"]["200"]), "additionalProperties": False}
    errors = [error.message for error in Draft202012Validator(schema).iter_errors(reply.json)]
    assert not errors, method["operationId"]


def test_the_document_is_openapi(document):
    validate(document)


def test_every_operation_answers_as_described(document, shared_stack, start_stack, tmp_path):
    model = tmp_path / "tone.model"
    shared_stack.cartal("train", "--labeled", ROOT / "tests/fixtures/models/tone.csv", "-o", model)
    stack = start_stack("--model", model, workers=0)
    wait_for(lambda: stack.call("workers")["workers"])
    stack.call("import", project="p", items=ITEMS)
    stack.call("import", project="edited", items=ITEMS)
    # Without a worker afterwards, there is a round to cancel.
    with stack.background("worker", "--connect", stack.endpoint):
        stack.cartal("round", "p", "-n", 3)
    stack.call("bws_create", project="scale", whole=True, **{"from": "p"})
    (leased,) = stack.call("bws_next", project="scale", annotator="ana")["items"]
    values = {
        **VALUES,
        "id": stack.call("token_create", role="worker")["id"],
        "judgments": [{"id": leased["id"], "best": 0, "worst": 1}],
    }

    def check(name, methods):
        schema = schema_of(methods["post"]["requestBody"])
        params = {key: values[key] for key in schema["required"]}
        params |= {"project": "scale"} if name.startswith("bws_") else {}
        params |= EXTRAS.get(name, {})
        params |= {"project": "edited", **EDITS[name]} if name in EDITS else {}
        Draft202012Validator(schema).validate(params)
        check_result(methods["post"], stack.request("POST", f"/v1/{name}", params))
        if "get" in methods:
            query = {k: json.dumps(v) if k == "labels" else v for k, v in params.items()}
            path = f"/v1/{name}?{urlencode(query, doseq=True)}"
            check_result(methods["get"], stack.request("GET", path))

    listed = operations(document)
    need_a_worker = {name: listed.pop(name) for name in ("export_complete", "suggest_next")}
    for name, methods in listed.items():
        check(name, methods)
    with stack.background("worker", "--connect", stack.endpoint):
        stack.cartal("round", "p", "-n", 3)
        for name, methods in need_a_worker.items():
            check(name, methods)


def test_uploads_answer_as_described(document, shared_stack):
    for route, body in [("import", "id,text\n1,a text\n2,\n"), ("labels", "id,label\n1,x\n")]:
        reply = shared_stack.request("POST", f"/v1/files/{route}?project=f&name=f.csv", body)
        check_result(document["paths"][f"/v1/files/{route}"]["post"], reply)
    backup = shared_stack.request("GET", "/v1/files/backup?project=f").body
    reply = shared_stack.request("POST", "/v1/files/restore?project=g", backup)
    check_result(document["paths"]["/v1/files/restore"]["post"], reply)


def breaches(schema):
    """Values that the schema rules out."""
    yield {"a": "b"} if "object" not in schema["type"] else 1
    if "enum" in schema:
        yield "none of these"
    if "minimum" in schema:
        yield schema["minimum"] - 1
        yield schema["maximum"] * 2 + 1
    if schema.get("maxItems", 10_001) <= 10_000:
        yield ["a"] * (schema["maxItems"] + 1)


def test_what_the_document_rules_out_is_refused(document, shared_stack):
    failure = Draft202012Validator(schema_of(document["components"]["responses"]["failure"]))
    values = {**VALUES, "id": "1", "judgments": [{}]}
    for name, methods in operations(document).items():
        schema = schema_of(methods["post"]["requestBody"])
        valid = {key: values[key] for key in schema["required"]} | EDITS.get(name, {})
        wrong = [("surplus", 1), *((key, None) for key in schema["required"])]
        wrong += [(k, v) for k, each in schema["properties"].items() for v in breaches(each)]
        for key, value in wrong:
            assert not Draft202012Validator(schema).is_valid({**valid, key: value})
            reply = shared_stack.request("POST", f"/v1/{name}", {**valid, key: value})
            failure.validate(reply.json)
            assert reply.status in (400, 413), (name, key, reply.body)
            assert key in reply.message


def test_the_stated_roles_are_those_let_in(document, shared_stack):
    tokens = {
        "admin": shared_stack.token("admin"),
        "annotator": shared_stack.token("annotator", project="p", annotator="ana"),
        "worker": shared_stack.token("worker"),
    }
    for name, methods in operations(document).items():
        statuses = {
            role: shared_stack.request("POST", f"/v1/{name}", {"surplus": 1}, token).status
            for role, token in tokens.items()
        }
        stated = methods["post"]["x-roles"]
        assert statuses == {role: 400 if role in stated else 403 for role in tokens}, name
