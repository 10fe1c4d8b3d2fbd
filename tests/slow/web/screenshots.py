"""Photographs every page of the web app, on WordNet's definitions with simulated annotators."""

import random
import sys
import tempfile
from pathlib import Path

from tests.support.browser import Browser
from tests.support.stack import Stack, wait_for

# WordNet's lexicographer files.
CLASSES = {"05": "animal", "08": "body", "13": "food", "15": "place", "20": "plant"}
GUIDELINES = "Choose what the definition describes.\nA plant that is eaten counts as food."
PAGES = [
    "overview",
    "annotate",
    "items",
    "classes",
    "review",
    "map",
    "agreement",
    "people",
    "data",
    "settings",
]


def definitions(rng):
    by_class = {name: [] for name in CLASSES.values()}
    for line in Path("/usr/share/wordnet/data.noun").read_text().splitlines():
        if line[0] != " " and line[9:11] in CLASSES:
            text = line.split("| ")[1].split('; "')[0].strip()
            by_class[CLASSES[line[9:11]]].append({"id": line[:8], "text": text})
    rows = [(item, name) for name, items in by_class.items() for item in rng.sample(items, 1500)]
    return rng.sample(rows, len(rows))


def label_some(stack, rng):
    rows = definitions(rng)
    truth = {item["id"]: name for item, name in rows}

    def guess(id, slips):
        return rng.choice(list(CLASSES.values())) if rng.random() < slips else truth[id]

    stack.call("project_create", project="wordnet", overlap=2, guidelines=GUIDELINES)
    seed = [{**item, "label": guess(item["id"], 0.03)} for item, _ in rows[:1400]]
    stack.call("import", project="wordnet", items=seed + [item for item, _ in rows[1400:]])
    stack.cartal("round", "wordnet", "-n", 60)
    for name, slips in [("sim-a", 0.05), ("sim-b", 0.15)]:
        token = stack.token("annotator", project="wordnet", annotator=name)
        items = stack.call("next", token, n=40)["items"]
        stack.call("label", token, labels=[{**i, "label": guess(i["id"], slips)} for i in items])
        stack.call("flag", token, id=items[0]["id"], comment="Two classes fit.")
    stack.cartal("round", "wordnet", "-n", 20)


def judge_some(stack, rng):
    stack.call("bws_create", project="detail", quality="detailed", **{"from": "wordnet"})
    for name in ["sim-a", "sim-b", "sim-c", "sim-d"]:
        judgments = []
        for each in stack.call("bws_next", project="detail", annotator=name, n=999)["items"]:
            felt = [len(text) + rng.gauss(0, 20) for text in each["texts"]]
            ends = {"best": felt.index(max(felt)), "worst": felt.index(min(felt))}
            judgments.append({"id": each["id"], **ends})
        stack.call("bws_judge", project="detail", annotator=name, judgments=judgments)


def photograph(browser, url, folder, suffix):
    def shoot(name):
        wait_for(lambda: browser.script("return document.getAnimations().length === 0"))
        browser.driver.save_screenshot(folder / f"{name}{suffix}.png")

    browser.open(url)
    browser.script("localStorage.setItem('cartal.name', 'me')")
    shoot("projects")
    for page in PAGES:
        browser.open(f"{url}/#/wordnet/{page}")
        if page == "map":
            browser.click("", ".points button:nth-child(2)")
            browser.find(".detail")
        if page == "review":
            browser.find(".errors table")
        shoot(page)
    browser.open(f"{url}/#/detail/scores")
    shoot("scores")
    browser.click("Judge")
    browser.press("2")
    shoot("tuple")


def main():
    folder = Path(sys.argv[1]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as home:
        stack = Stack(home, workers=2)
        browser = Browser(folder)
        try:
            label_some(stack, rng)
            judge_some(stack, rng)
            photograph(browser, stack.url, folder, "")
            browser.screen(390, 780, phone=True)
            dark = [{"name": "prefers-color-scheme", "value": "dark"}]
            browser.command("Emulation.setEmulatedMedia", features=dark)
            photograph(browser, stack.url, folder, "-phone")
        finally:
            print(*browser.errors(), sep="\n")
            browser.driver.quit()
            stack.stop()


if __name__ == "__main__":
    main()
