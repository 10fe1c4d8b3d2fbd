"""What an annotator does in the web app."""

import pytest
from selenium.webdriver import Keys

from tests.support.stack import Stack, free_port, wait_for

ITEMS = [{"id": str(i), "text": f"text number {i}"} for i in range(9)]


@pytest.fixture
def invited(shared_stack, browser):
    """Makes the project "p", and opens ana's invitation to it."""

    def invite(n=4, **settings):
        if "quality" in settings:
            shared_stack.call("bws_create", project="p", items=ITEMS, appearances=2, **settings)
        else:
            shared_stack.call("project_create", project="p", retrain_every=0, **settings)
            shared_stack.call("import", project="p", items=ITEMS[:n])
        token = shared_stack.token("annotator", project="p", annotator="ana")
        browser.open(f"{shared_stack.url}/#token={token}")

    yield invite
    shared_stack.call("project_delete", project="p")


def votes(stack):
    return {f"text number {v['id']}": v["label"] for v in stack.call("votes", project="p")["votes"]}


def shown(browser):
    return browser.texts(".item")[0]


def test_labeling_by_keyboard(invited, browser, shared_stack):
    invited(classes=["harsh", "mild"], guidelines="Judge the tone.")
    assert "token" not in browser.driver.current_url
    assert browser.texts("nav a") == []
    assert browser.find(".guidelines p", "Judge the tone.").is_displayed()
    browser.press("g")
    assert not browser.find(".guidelines p").is_displayed()

    first = shown(browser)
    browser.press("1")
    assert votes(shared_stack) == {first: "harsh"}
    browser.press("u")
    assert (shown(browser), votes(shared_stack)) == (first, {})
    browser.press("2")
    skipped = shown(browser)
    browser.press("s")
    third = shown(browser)
    browser.driver.refresh()
    browser.settle()
    assert shown(browser) == third != skipped
    browser.see("ana: 1 answer, 1 skipped1 of 4 labeled")

    browser.press("/", "sus 1", Keys.ENTER)
    last = shown(browser)
    browser.press("3")
    assert votes(shared_stack) == {first: "mild", third: "sus 1", last: "sus 1"}
    browser.see("All done")
    assert shared_stack.call("status", project="p")["leased"] == 0


def test_a_double_press_answers_one_item(invited, browser, shared_stack):
    invited(classes=["x"])
    press = "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '1', bubbles: true}));"
    browser.script(press * 2)
    browser.settle()
    assert len(votes(shared_stack)) == 1


def test_several_classes_out_of_many(invited, browser, shared_stack):
    invited(task="multilabel", classes=[f"c{i}" for i in range(30, 0, -1)], closed=True)
    text = shown(browser)
    browser.press("1", "2", "1", "/", "nothing", Keys.ENTER, Keys.ESCAPE, "/", "C2", Keys.ENTER)
    assert votes(shared_stack) == {}
    browser.press(Keys.ENTER)
    assert votes(shared_stack) == {text: ["c2", "c29"]}


def test_scores(invited, browser, shared_stack):
    invited(task="regress")
    text = shown(browser)
    browser.press("-0,5", Keys.ENTER, "s")
    assert votes(shared_stack) == {text: "-0.5"}
    browser.see("1 answer, 1 skipped")


def judgments(stack):
    return [(j["best"], j["worst"]) for j in stack.call("bws_judgments", project="p")["judgments"]]


def test_judging_by_keyboard(invited, browser, shared_stack):
    invited(quality="harsh")
    browser.see("Which is the most harsh?")
    texts = browser.texts(".tuple p")
    browser.press("3", "3", "2")
    browser.see("Which is the least harsh?")
    browser.press("4")
    assert (judgments(shared_stack), browser.texts(".tuple p") != texts) == ([(1, 3)], True)
    browser.press("u")
    assert (judgments(shared_stack), browser.texts(".tuple p")) == ([], texts)
    browser.press("s")
    assert browser.texts(".tuple p") != texts


def test_on_a_phone_through_a_failed_qualification(invited, browser):
    browser.screen(360, 700, phone=True)
    invited(quality="harsh", test=[{"texts": ["w" * 200, "b", "c", "d"], "best": 0, "worst": 1}])
    browser.see("Qualification test: 1 question to go")
    assert browser.script("return document.documentElement.scrollWidth") == 360
    assert browser.find(".tuple button").size["height"] >= 44
    texts = browser.texts(".tuple p")
    browser.click("Least", f".tuple li:nth-child({texts.index('c') + 1}) button")
    browser.click("Most", f".tuple li:nth-child({texts.index('d') + 1}) button")
    browser.see("This task is closed to you")


def test_an_item_that_comes_back_appears_by_itself(invited, browser, shared_stack):
    invited(n=2, classes=["x"])
    shared_stack.call("next", project="p", annotator="bo", ttl=2)
    browser.press("1")
    wait_for(lambda: browser.texts(".item"))
    assert shown(browser) not in votes(shared_stack)


def test_a_revoked_invitation_says_so(invited, browser, shared_stack):
    invited(classes=["x"])
    (token,) = shared_stack.call("token_list", project="p")["tokens"]
    shared_stack.call("token_revoke", id=token["id"])
    browser.press("1")
    browser.see("unknown or was revoked")
    assert votes(shared_stack) == {}


def test_a_label_given_while_the_server_is_away_arrives(browser, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    stack = Stack(tmp_path, "--behind-proxy", workers=0, http=address)
    try:
        token = stack.cartal("token", "create", "--role", "admin").strip()
        stack.call("import", token, project="p", items=[{**ITEMS[0], "label": "x"}, ITEMS[1]])
        browser.open(f"{stack.url}/#/p/annotate")
        browser.fill("Token", f" {token} {Keys.ENTER}")
        browser.fill("Name", f"ana{Keys.ENTER}")
        choice = browser.find(".choice")
        stack.stop()
        choice.click()
        stack = Stack(tmp_path, workers=0, http=address)
        browser.see("All done")
        assert len(stack.call("history", project="p", annotator="ana")["events"]) == 1
    finally:
        stack.stop()
