"""What tokens may do with a scaling task, over HTTP."""

ITEMS = [{"id": str(i), "text": f"text {i}"} for i in range(50)]


def test_an_annotator_judges_and_sees_no_results(shared_stack):
    shared_stack.call("bws_create", project="judged", items=ITEMS)
    token = shared_stack.token("annotator", project="judged", annotator="ana")
    (leased,) = shared_stack.call("bws_next", token)["items"]
    judgments = [{"id": leased["id"], "best": 0, "worst": 3}]
    assert shared_stack.call("bws_judge", token, judgments=judgments)["added"] == 1

    (stored,) = shared_stack.call("bws_judgments", project="judged")["judgments"]
    assert stored["annotator"] == "ana"
    assert [f"text {item}" for item in stored["items"]] == leased["texts"]
    for op in ("bws_status", "bws_scores", "bws_judgments", "bws_items", "bws_admit"):
        assert shared_stack.request("POST", f"/v1/{op}", {}, token).status == 403


def test_one_projects_admin_takes_no_items_from_another(shared_stack):
    shared_stack.call("import", project="private", items=ITEMS)
    shared_stack.call("project_create", project="own")
    token = shared_stack.token("admin", project="own")
    reply = shared_stack.request(
        "POST", "/v1/bws_create", {"from": "private", "whole": True}, token
    )
    assert reply.status == 403


def test_a_task_without_judgments_has_no_scores(shared_stack):
    shared_stack.call("bws_create", project="fresh", items=ITEMS, adaptive=True)
    result = shared_stack.call("bws_scores", project="fresh")
    assert (result["scores"], result["reliability"]["pearson"]) == ([], None)
