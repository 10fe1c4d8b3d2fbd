"""The web app in brief. tests/slow/web has the rest."""

from selenium.webdriver import Keys

from tests.support.stack import ROOT, wait_for
from tests.support.web import fits, offered, shown, tick, votes

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>&amp;" + "w" * 80


def test_every_file_of_the_app_is_served(shared_stack):
    folder = ROOT / "sampler/doors/web"
    for path in [*folder.rglob("*.js"), *folder.rglob("*.css")]:
        assert shared_stack.request("GET", f"/{path.relative_to(folder)}").body == path.read_bytes()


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


def test_many_classes_fit_the_window_and_are_found(invited, browser, shared_stack):
    things = [
        "card",
        "cash",
        "loan",
        "account",
        "transfer",
        "fee",
        "refund",
        "pin",
        "top_up",
        "app",
    ]
    faults = "lost late wrong blocked failed pending missing stolen expired twice slow odd new old"
    classes = [f"{thing}_{fault}" for thing in things for fault in faults.split()]
    classes += ["credit_limit", "CreditScore"]
    guidelines = "# Rules\n- Be **brief**\n- <b>raw</b> [bad](javascript:x) [good](https://a.test)"
    invited(classes=classes, guidelines=guidelines, descriptions={"fee_odd": "A surcharge"})
    assert browser.texts(".markdown :is(h1, strong, b, a)") == ["Rules", "brief", "good"]
    assert browser.texts(".all .name") == classes and fits(browser)

    given = {}
    for strokes, name in [
        (["credit limit", Keys.ENTER], "credit_limit"),
        (["surch", Keys.ENTER], "fee_odd"),
        (["cred", "2"], "CreditScore"),
    ]:
        given[shown(browser)] = name
        browser.press("/", *strokes)
    assert votes(shared_stack) == given
    assert {offered(browser)[key] for key in "123"} == set(given.values())
    browser.press("g")
    browser.screen(360, 640, phone=True)
    assert fits(browser)


def test_the_owner_labels_a_search_merges_and_undoes(browser, shared_stack):
    def labels():
        return [row["label"] for row in shared_stack.json("export", "own")]

    items = [{"text": "red fox", "label": "a"}, {"text": "red hen"}, {"text": "cat", "label": "b"}]
    shared_stack.call("import", project="own", items=[{"id": i["text"], **i} for i in items])
    browser.open(f"{shared_stack.url}/#/own/items?search=RED")
    browser.find(".selection input").click()
    browser.click("Label…")
    browser.press("c" + Keys.ENTER * 2)
    browser.find(".outcome")
    assert labels() == ["c", "c", "b"]

    browser.click("Classes", "nav a")
    tick(browser, "b", "c")
    browser.click("Merge…")
    browser.press(Keys.ENTER)
    browser.find(".outcome")
    assert labels() == ["c", "c", "c"]
    browser.click("Undo", ".outcome button")
    wait_for(lambda: labels() == ["c", "c", "b"])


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


def test_text_stays_text_and_every_page_fits_a_phone(browser, shared_stack):
    def call(op, **params):
        return shared_stack.call(op, **{"project": "marked", **params})

    items = [{"id": f"{MARKUP}{i}", "text": f"{MARKUP} {i}"} for i in range(24)]
    call("project_create", guidelines=MARKUP, retrain_every=0)
    call("import", items=items)
    for annotator, shift, n in [(MARKUP, 0, 6), ("bo", 1, 1)]:
        labels = [{"id": items[i]["id"], "label": f"{MARKUP}{(i + shift) % 2}"} for i in range(n)]
        call("label", annotator=annotator, labels=labels)
    call("token_create", role="annotator", annotator=MARKUP)
    call("flag", annotator=MARKUP, id=items[0]["id"], comment=MARKUP)
    shared_stack.cartal("round", "marked", "-n", 2)
    call("bws_create", project="scale", items=items, quality="<b>")
    (leased,) = call("bws_next", project="scale", annotator=MARKUP)["items"]
    judgments = [{"id": leased["id"], "best": 0, "worst": 1}]
    call("bws_judge", project="scale", annotator=MARKUP, judgments=judgments)

    browser.screen(360, 700, phone=True)
    browser.open(shared_stack.url)
    browser.script("localStorage.setItem('cartal.name', arguments[0])", MARKUP)
    pages = ["overview", "annotate", "items", "classes", "review", "map", "agreement", "people"]
    for route in [*(f"marked/{page}" for page in pages), "scale/scores", "scale/annotate"]:
        browser.script("location.hash = arguments[0]", f"#/{route}")
        wait_for(lambda route=route: browser.texts(f"[aria-current=page][href='#/{route}']"))
        browser.see(MARKUP, "main")
        assert browser.texts("main img") == []
        assert browser.script("return document.documentElement.scrollWidth") == 360, route
    loaded = browser.script("return performance.getEntriesByType('resource').map((e) => e.name)")
    assert all(url.startswith(shared_stack.url) for url in loaded)
