"""What an annotator does in the web app."""

from selenium.webdriver import Keys

from tests.support.stack import Stack, free_port, wait_for
from tests.support.web import ITEMS, shown, votes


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
