"""What an annotator does in the web app."""

import pytest
from selenium.webdriver import Keys

from tests.support.stack import Stack, free_port, wait_for
from tests.support.web import ITEMS, fits, offered, shown, votes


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


def test_the_next_item_comes_before_the_reply_and_a_refusal_brings_the_last_back(
    invited, browser, shared_stack
):
    invited(classes=["x", "y"])
    hold_labels = """const {fetch} = window;
        const held = new Promise((resolve) => (window.goOn = resolve));
        window.fetch = (path, options) =>
          path === 'v1/label' ? held.then(() => fetch(path, options)) : fetch(path, options);"""
    browser.script(hold_labels)
    first = shown(browser)
    browser.find(".choice", "y").click()
    assert shown(browser) != first and browser.texts(".last-step") == ["Saving…"]
    shared_stack.call("project_set", project="p", classes=["x"], closed=True)
    browser.script("goOn()")
    browser.see("is not one of the project's classes", ".toast")
    browser.settle()
    assert (shown(browser), browser.texts(".last-step")) == (first, ["Not saved"])
    assert (offered(browser), votes(shared_stack)) == ({"1": "x"}, {})
    browser.press("1")
    assert votes(shared_stack) == {first: "x"}


def test_one_lease_at_a_time_is_enough(browser, start_stack):
    stack = start_stack("--max-leases", 1, workers=0)
    stack.call("project_create", project="p", classes=["x"])
    stack.call("import", project="p", items=ITEMS[:3])
    browser.open(f"{stack.url}/#token={stack.token('annotator', project='p', annotator='ana')}")
    browser.press("1", "1", "u", "1", "1")
    browser.see("All done")
    assert len(votes(stack)) == 3


@pytest.mark.parametrize("n", [10, 4000])
def test_a_long_text_and_any_number_of_classes_fit_any_window(invited, browser, shared_stack, n):
    classes = [f"a_rather_long_name_of_class_{i}" for i in range(n)]
    described = dict.fromkeys(classes[:20], "A long description. " * 50)
    invited(n=1, task="multilabel", classes=classes, descriptions=described)
    browser.press("s")
    item = {"id": "long", "text": "A long text. " * 2000}
    shared_stack.call("import", project="p", items=[item])
    browser.open(browser.driver.current_url)
    browser.press("1", "2", "/", f"class {n - 1}", Keys.ENTER, Keys.PAGE_DOWN)
    assert browser.script("return document.querySelector('.reading').scrollTop") > 0
    for width, height in [(1920, 1080), (1024, 640), (390, 780)]:
        browser.screen(width, height, phone=width < 500)
        assert fits(browser, classes=2), width
    for width, height in [(320, 560), (780, 360), (390, 400)]:
        browser.screen(width, height, phone=True)
        assert fits(browser, classes=0), width
    browser.screen(1200, 760)
    drawn = len(browser.texts(".choice"))
    browser.script("document.querySelector('.offer').scrollTop = 1e9")
    wait_for(lambda: drawn == n or len(browser.texts(".choice")) > drawn)
    browser.press(Keys.ENTER)
    assert votes(shared_stack) == {"text number long": [*classes[:2], classes[-1]]}


def test_the_finder(invited, browser):
    classes = ["credit_limit", "limit", "Crédit-Agricole", "cardLost", "C++", "C#", "退款申请"]
    invited(classes=classes, closed=False)
    browser.press("/")
    for typed, found in [
        ("limit", ["limit", "credit_limit"]),
        ("CREDIT LIMIT", ["credit_limit"]),
        ("lim cred", ["credit_limit", "lim cred"]),
        ("credit a", ["Crédit-Agricole", "credit a"]),
        ("cl", ["credit_limit", "cardLost", "cl"]),
        ("lost", ["cardLost", "lost"]),
        ("#", ["C#", "#"]),
        ("申请", ["退款申请", "申请"]),
    ]:
        browser.press(Keys.ESCAPE, "/", typed)
        assert browser.texts(".found .name") == found
    browser.press(Keys.ARROW_DOWN, Keys.ENTER)
    browser.see("Saved 申请")


def test_scores(invited, browser, shared_stack):
    invited(task="regress")
    text = shown(browser)
    browser.press("-0,5", Keys.ENTER, "s")
    assert votes(shared_stack) == {text: "-0.5"}
    browser.see("1 answer, 1 skipped")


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
    invited(n=1, classes=["x"])
    shared_stack.call("import", project="p", items=[ITEMS[1]])
    shared_stack.call("next", project="p", annotator="bo", ttl=2)
    browser.press("1")
    browser.see("Others have the rest")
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
