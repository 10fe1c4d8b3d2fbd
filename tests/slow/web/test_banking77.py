"""A team's first hour on banking77, in a real browser. The annotators are simulated: they give the
data set's own labels. Pictures go to build/screenshots."""

import json
import re
from collections import Counter
from statistics import mean

from selenium.webdriver import Keys

from tests.support.stack import ROOT, wait_for
from tests.support.web import fits, offered, shown, tick

NAMES = ["sim-a", "sim-b", "sim-c"]
WARM_UP, MEASURED, TURN = 300, 300, 10
SIZES = {"": (1200, 760, False), "-phone": (390, 780, True)}
GUIDELINES = """\
Choose what the customer **wants to know**.

## Easily confused

| If the money | Choose |
|---|---|
| has not left yet | `pending_transfer` |
| has left and not arrived | `transfer_not_received_by_recipient` |

1. Skip what is not about banking.
2. Flag texts that hold personal data.
"""


def photograph(browser, name):
    folder = ROOT / "build/screenshots"
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, size in reversed(SIZES.items()):
        browser.screen(*size)
        assert browser.script("return document.documentElement.scrollWidth") <= size[0], name
        browser.driver.save_screenshot(folder / f"banking77-{name}{suffix}.png")


def words(name):
    return re.findall("[a-z]+", name.lower())


def give(browser, name, word_counts):
    """Presses the class's key. Where it has none, types its rarest words until it has one. Returns
    the keys pressed."""
    letters = iter("/" + " ".join(sorted(words(name), key=word_counts.get)))
    pressed = 1
    while not (keys := [key for key, each in offered(browser).items() if each == name]):
        browser.press(next(letters))
        pressed += 1
    assert fits(browser)
    browser.press(Keys.ENTER if keys[0] == "Enter" else keys[0])
    return pressed


def label_in_turns(browser, stack, truth):
    """Returns for each item whether it had likeliest classes, and the keys that it took."""
    word_counts = Counter(word for name in set(truth.values()) for word in words(name))
    tokens = [stack.token("annotator", project="bank", annotator=name) for name in NAMES]
    efforts = []
    for turn in range((WARM_UP + MEASURED) // TURN):
        # People take long enough for a round to end.
        wait_for(lambda: stack.call("status", project="bank")["waiting_rounds"] == 0, seconds=900)
        browser.open(f"{stack.url}/#token={tokens[turn % len(tokens)]}")
        for _ in range(TURN):
            assert fits(browser)
            has_likeliest = browser.texts(".likely") != []
            efforts.append((has_likeliest, give(browser, truth[shown(browser)], word_counts)))
    return efforts


def photograph_the_desk(browser):
    photograph(browser, "guidelines")
    browser.press("g")
    photograph(browser, "desk")
    browser.screen(*SIZES["-phone"])
    assert fits(browser)
    browser.press("/", "card pay")
    photograph(browser, "finder")


def change_classes(browser, counts):
    browser.click("Classes", "nav a")
    assert len(browser.texts(".classes tbody tr")) == 77
    before = counts()
    tick(browser, "card_arrival")
    tick(browser, "card_delivery_estimate")
    photograph(browser, "classes")
    browser.click("Merge…")
    browser.fill("Into", f"card_delivery{Keys.ENTER}")
    browser.see("card_delivery", ".outcome")
    merged = before.pop("card_arrival") + before.pop("card_delivery_estimate")
    assert counts() == {**before, "card_delivery": merged} and merged > 0

    tick(browser, "card_delivery")
    browser.click("Split…")
    browser.fill("Into", "card_late\ncard_timing")
    browser.click("Split", "dialog button")
    browser.see("card_timing", ".classes")
    assert counts() == {**before, "card_late": 0, "card_timing": 0}


def search(browser, text, n):
    box = browser.find("input[name=search]")
    box.send_keys(Keys.CONTROL, "a", Keys.NULL, text)
    browser.settle()
    browser.see(f"{n} items", ".selection")
    browser.find(".selection input").click()


def change_items(browser, stack, rows, counts):
    browser.click("Items", "nav a")
    rates = [row["id"] for row in rows if "exchange rate" in row["text"].lower()]
    search(browser, '"exchange rate"', len(rates))
    browser.click(f"Select all {len(rates)}")
    photograph(browser, "items")
    browser.click("Label…")
    browser.press("exchange rate", Keys.ENTER)
    photograph(browser, "bulk-label")
    browser.press(Keys.ENTER)
    browser.find(".outcome button", "Undo")
    labels = {row["id"]: row["label"] for row in stack.json("export", "bank")}
    assert {labels[id] for id in rates} == {"exchange_rate"}
    assert counts()["exchange_rate"] >= len(rates)

    private = [
        row for row in rows if "stole" in row["text"].lower() and "wallet" in row["text"].lower()
    ]
    search(browser, "stole wallet", len(private))
    browser.click("Erase…")
    photograph(browser, "erase")
    browser.press("erase", Keys.ENTER)
    browser.see("No item matches")
    assert len(stack.json("export", "bank")) == len(rows) - len(private)
    stored = b"".join(path.read_bytes() for path in stack.home.rglob("*") if path.is_file())
    assert [row["text"] for row in private if row["text"].encode() in stored] == []


def test_three_annotators_and_their_owner(browser, stack, data_dir):
    lines = (data_dir / "suite/banking77/train.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines]
    truth = {row["text"]: row["label"] for row in rows}
    settings = {"encoder": "all-MiniLM-L6-v2", "retrain_every": TURN, "guidelines": GUIDELINES}
    stack.call("project_create", project="bank", classes=sorted(set(truth.values())), **settings)
    stack.call("import", project="bank", items=[{"id": r["id"], "text": r["text"]} for r in rows])

    efforts = label_in_turns(browser, stack, truth)[WARM_UP:]
    helped, unhelped = ([n for has, n in efforts if has == wanted] for wanted in (True, False))
    print(f"\nwith likeliest classes: {mean(helped):.2f} keys on {len(helped)} items")
    print(f"  of which one key: {helped.count(1)}")
    print(f"without: {mean(unhelped):.2f} keys on {len(unhelped)} items")
    votes = stack.json("votes", "bank")
    texts = {row["id"]: row["text"] for row in rows}
    assert Counter(vote["annotator"] for vote in votes) == dict.fromkeys(NAMES, 200)
    assert all(vote["label"] == truth[texts[vote["id"]]] for vote in votes)
    photograph_the_desk(browser)
    assert mean(helped) <= 1.5 and len(helped) > len(unhelped)

    def counts():
        return {c["name"]: c["items"] for c in stack.call("classes", project="bank")["classes"]}

    browser.open(f"{stack.url}/#token={stack.token('admin', project='bank')}")
    change_classes(browser, counts)
    change_items(browser, stack, rows, counts)
