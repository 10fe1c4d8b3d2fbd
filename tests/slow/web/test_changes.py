"""How an owner changes a project in the web app: items, classes, people and flags."""

import itertools
import json

import pytest
from selenium.webdriver import Keys

from tests.support.stack import wait_for
from tests.support.study import Study, make_truth
from tests.support.web import offered, shown, tick

NAMES = (f"changed-{i}" for i in itertools.count())


class Project:
    def __init__(self, stack, browser, name):
        self.stack, self.browser, self.name = stack, browser, name

    def call(self, op, **params):
        return self.stack.call(op, project=self.name, **params)

    def open(self, page):
        self.browser.open(f"{self.stack.url}/#/{self.name}/{page}")

    def rows(self):
        return {row["id"]: row for row in self.stack.json("export", self.name)}

    def labels(self):
        return {id: row["label"] for id, row in self.rows().items()}

    def confirm(self, verb):
        self.browser.click(verb, "dialog button[type=submit]")
        wait_for(lambda: not self.browser.texts("dialog"))


@pytest.fixture
def project(shared_stack, browser):
    return Project(shared_stack, browser, next(NAMES))


def numbered(n, **more):
    return [{"id": str(i), "text": f"text {i}", **more} for i in range(n)]


def test_filters_pages_and_a_change_to_all_that_match(project, browser):
    items = [
        {**item, "label": "odd" if i % 2 else "even", "metadata": {"third": i % 3}}
        for i, item in enumerate(numbered(240))
    ]
    project.call("import", items=items)
    project.open("classes")
    browser.click("120", "a[href$=odd]")
    browser.see("120 items", ".selection")
    browser.click("Show more")
    wait_for(lambda: len(browser.texts(".items tbody tr")) == 100)
    browser.find(".selection input").click()
    browser.click("Select all 120")
    browser.click("Requeue…")
    project.confirm("Requeue")
    assert set(project.labels().values()) == {"even", None}
    browser.click("Undo", ".outcome button")
    browser.see("120 items", ".selection")

    browser.find("input[name=where]").send_keys("third=0")
    browser.see("40 items", ".selection")
    browser.open(browser.driver.current_url)
    browser.click("Export…")
    browser.click("Download")
    exported = browser.download(f"{project.name}.jsonl").splitlines()
    assert [json.loads(line)["id"] for line in exported] == [str(i) for i in range(3, 240, 6)]
    browser.click("Close")
    tick(browser, "3", "9")
    browser.click("Remove…")
    project.confirm("Remove")
    assert len(project.rows()) == 238

    project.open("items?state=removed")
    tick(browser, "9")
    browser.click("Erase…")
    browser.see("Out of reach are the backups", "dialog")
    browser.press("erase")
    project.confirm("Erase")
    assert browser.texts("td.id") == ["3"]


def test_a_correction_changes_only_what_was_touched(project, browser):
    metadata = {"tweet": 2**62 + 1, "stars": 4, "zip": "01", "gone": "x", "lines": "a\r\nb"}
    items = [{"id": "a", "text": "teh cat sat", "label": "pet", "metadata": metadata}]
    project.call(
        "import", items=[*items, {"id": "b", "text": "a dog"}, {"id": "c", "text": "cat sat"}]
    )
    project.open("items")
    browser.see(str(2**62 + 1), ".metadata")
    browser.click("teh cat")
    browser.see("pet", "dialog table")
    changes = {"Text": "the cat sat", "stars": 5, "zip": "02", "gone": "", "New metadata": "k"}
    for label, value in {**changes, "Its value": "v"}.items():
        browser.fill(label, value)
    project.confirm("Save")
    (item,) = project.call("items", ids=["a"])["items"]
    del metadata["gone"]
    assert (item["text"], item["label"]) == ("the cat sat", "pet")
    assert item["metadata"] == {**metadata, "stars": 5, "zip": "02", "k": "v"}
    browser.click("Similar")
    browser.see("like a", ".chip")
    assert [id for id in browser.texts("td.id") if id != "a"][0] == "c"


@pytest.mark.parametrize(
    ("task", "strokes", "label"),
    [
        ("multilabel", ["y", Keys.ENTER, Keys.BACKSPACE, "x", Keys.ENTER], ["x", "y"]),
        ("multilabel", [], []),
        ("regress", ["-1.5"], -1.5),
    ],
)
def test_labeling_an_item_in_other_tasks(project, browser, task, strokes, label):
    project.call("project_create", task=task)
    project.call("import", items=numbered(1))
    project.open("items")
    browser.click("–", ".label button")
    browser.press(*strokes)
    project.confirm("Set label")
    assert project.labels() == {"0": label}


def test_adding_renaming_and_removing_classes(project, browser):
    project.call("import", items=numbered(2, label="old"))
    project.open("classes")
    browser.click("Add…")
    browser.press("other")
    project.confirm("Add")
    browser.click("Edit…")
    browser.fill("Name", "other")
    browser.click("Save")
    browser.see("merge", "dialog .problem")
    browser.fill("Name", "new")
    browser.fill("Description", "Was old")
    project.confirm("Save")
    assert browser.texts("td.main") == ["newWas old", "other"]
    tick(browser, "new")
    browser.click("Remove…")
    project.confirm("Remove")
    assert (browser.texts("td.main"), project.labels()) == (["other"], {"0": None, "1": None})


def test_an_open_desk_follows_a_merge_and_an_erasure(project, browser):
    project.call("project_create", classes=["a", "b", "c"], retrain_every=0)
    project.call("import", items=numbered(4))
    token = project.stack.token("annotator", project=project.name, annotator="ana")
    browser.open(f"{project.stack.url}/#token={token}")
    first = shown(browser).split()[1]
    project.call("classes_merge", classes=["a", "b"], into="ab")
    browser.press("2")
    assert project.labels()[first] == "ab" and sorted(offered(browser).values()) == ["ab", "c"]
    browser.see("'ab'", ".last-step")
    erased = shown(browser)
    project.call("items_erase", ids=[erased.split()[1]])
    browser.press("1")
    assert browser.texts(".last-step") == ["Not saved"] and shown(browser) != erased
    browser.press("1", "1")
    browser.see("All done")


def test_flags_exclusion_and_questions(project, browser):
    project.call("import", items=[*numbered(3), {"id": "known", "text": "known", "label": "x"}])
    project.open("items")
    tick(browser, "known")
    browser.click("Test with…")
    project.confirm("Add")
    token = project.stack.token("annotator", project=project.name, annotator="ana")
    browser.open(f"{project.stack.url}/#token={token}")
    browser.see("Qualification test: 1 question to go")
    browser.press("1", "f", "1 is a stray thought")
    project.confirm("Flag")
    flagged = shown(browser)
    browser.press("1")
    project.call("annotator_exclude", annotator="ana")
    browser.press("1")
    browser.see("This task is closed to you")

    browser.click("Sign out")
    project.open("overview")
    browser.click("1 flag")
    browser.see("1 is a stray thought", ".flags")
    assert browser.texts(".case > p:first-child") == [flagged]
    browser.click("Resolve")
    browser.see("None", ".flags")
    browser.click("People")
    browser.click("Admit")
    browser.click("Exclude…")
    assert project.labels()[flagged.split()[1]] == "x"
    project.confirm("Exclude")
    assert project.labels()[flagged.split()[1]] is None
    browser.click("Drop")
    wait_for(lambda: project.call("questions")["questions"] == [])


def test_accepting_a_correction_and_seeing_a_source(project, browser):
    truth = make_truth(300)
    wrong = next(i for i, (_, topic) in truth.items() if topic == "fruit")
    truth[wrong] = (truth[wrong][0], "tools")
    run = Study(project.stack, truth, project.name, retrain_every=0)
    run.answer(list(truth)[:200])
    project.open("review")
    tick(browser, wrong)
    browser.click("Accept 1 correction")
    browser.find(".outcome")
    assert project.labels()[wrong] == "fruit"

    guesses = [{"id": id, "label": topic} for id, (_, topic) in truth.items()]
    run.call("suggest", source="oracle", suggestions=guesses)
    run.answer([item["id"] for item in run.call("next", annotator="ana", n=5)["items"]])
    project.open("overview")
    browser.see("100%5 of 5")


def test_settings_send_only_what_was_changed(project, browser):
    project.call("import", items=numbered(2, label="x", metadata={"channel": "mail", "rater": "x"}))
    project.call("import", items=[{"id": "open", "text": "open", "metadata": {"channel": "chat"}}])
    project.open("settings")
    project.call("project_set", classes=["x", "meanwhile"], overlap=3)
    browser.click("channel", "label")
    browser.fill("Guidelines", "Be *kind*")
    browser.fill("Goal", "Accuracy")
    browser.click("Save")
    browser.see("kind", ".markdown em")
    settings = project.call("project_show")
    kept = [settings[key] for key in ["classes", "overlap", "goal", "show_metadata"]]
    assert kept == [["x", "meanwhile"], 3, "accuracy=0.95", ["channel"]]
    browser.click("Label", "nav a")
    browser.press("me", Keys.ENTER)
    browser.see("channelchat", ".metadata")
