"""What a project's owner does in the web app."""

import csv
import io
import json

from selenium.webdriver import ActionChains, Keys

from tests.support.label_studio import ITEMS, tone_of
from tests.support.stack import wait_for

WRONG = "the summary is dreadful"


def test_from_a_file_to_a_fixed_label_and_back(browser, shared_stack, tmp_path):
    file = tmp_path / "my reviews.csv"
    file.write_text('text,label\n"never closed\n')
    browser.open(shared_stack.url)
    browser.fill("Choose a file", file)
    browser.click("Create")
    browser.see("my reviews.csv, line 2", ".problem")

    rows = [f"{item['text']},{tone_of(item['text'])}" for item in ITEMS]
    file = tmp_path / "mended.csv"
    file.write_text("\n".join(["text,label", *rows, f"{WRONG},mild", "one more,", "and another,"]))
    browser.fill("my reviews", file)
    browser.click("Create")
    browser.see("27 added, 25 with a label.")
    assert browser.find("input[name=project]:invalid")
    browser.click("Open my-reviews")
    browser.see("local-1")
    browser.click("Data map")
    browser.click("Queue a round")
    browser.fill("Strategy", "margin")
    browser.click("Queue a round", "button")
    browser.see("2 by margin")
    browser.click("Picks")
    browser.see("one more", "dialog")
    browser.click("Close")

    browser.click("Data map")
    assert browser.texts(".points span")[0] == WRONG
    browser.find("input[type=search]").send_keys("SUMMARY")
    assert browser.texts(".points span") == [WRONG]
    ActionChains(browser.driver, duration=0).move_to_element_with_offset(
        browser.find("canvas"), *colored_dot(browser)
    ).click().perform()
    browser.find(".detail select").send_keys("harsh")
    browser.click("Set label")
    browser.see("harsh", ".points small")

    browser.click("Data", "nav a[href$=data]")
    browser.fill("Format", "csv")
    browser.click("Only labeled", "label")
    browser.click("Download")
    exported = csv.DictReader(io.StringIO(browser.download("my-reviews.csv")))
    texts = [WRONG, *(item["text"] for item in ITEMS)]
    assert {row["text"]: row["label"] for row in exported} == {t: tone_of(t) for t in texts}


def colored_dot(browser):
    """From the canvas's middle to its one colored point."""
    return browser.script("""
        const canvas = document.querySelector('canvas');
        const {data, width, height} =
          canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        const at = data.findIndex((red, i) =>
          i % 4 === 0 && data[i + 3] > 150 && Math.abs(red - data[i + 2]) > 60) / 4;
        return [at % width - (width >> 1), Math.floor(at / width) - (height >> 1)];""")


def test_inviting_configuring_and_settling(browser, shared_stack):
    shared_stack.call("import", project="team", items=ITEMS[:1])
    browser.open(f"{shared_stack.url}/#token={shared_stack.token('admin', project='team')}")
    browser.see("No round yet")
    browser.click("Settings")
    browser.fill("Classes", " harsh \n\nmild")
    browser.fill("Overlap", 2)
    browser.click("Save")
    browser.see("Saved")
    settings = shared_stack.call("project_show", project="team")
    assert (settings["classes"], settings["overlap"]) == (["harsh", "mild"], 2)

    browser.click("People")
    for name, label in [("ana", "harsh"), ("bo", "mild")]:
        browser.fill("Name", name + Keys.ENTER)
        browser.see(f"Send this to {name}")
        url, token = browser.find("input[readonly]").get_property("value").split("#token=")
        assert url == f"{shared_stack.url}/"
        shared_stack.call("label", token, labels=[{"id": "s0", "label": label}])
    browser.click("Revoke")
    wait_for(lambda: len(browser.texts(".invitations tbody tr")) == 1)

    browser.click("Agreement")
    assert browser.texts(".conflict :is(.badge, .vote > *)") == [
        "tie",
        "harsh",
        "ana",
        "mild",
        "bo",
    ]
    browser.click("mild", ".vote")
    browser.see("Nothing is in dispute")
    assert shared_stack.json("export", "team")[0]["label"] == "mild"


def test_a_waiting_round_is_canceled_and_a_project_deleted(browser, start_stack):
    stack = start_stack(workers=0)
    stack.call("import", project="p", items=ITEMS)
    browser.open(f"{stack.url}/#/p/overview")
    browser.see("None is connected")
    stack.call("round_start", project="p")
    browser.click("Cancel")
    browser.see("canceled", ".badge")
    browser.click("Settings")
    browser.click("Delete…")
    browser.press("q", Keys.ENTER)
    assert browser.find("dialog input:invalid") and stack.call("projects")["projects"]
    browser.press(Keys.BACKSPACE, "p", Keys.ENTER)
    browser.see("No projects yet")


def test_from_a_project_to_scores(browser, shared_stack):
    shared_stack.call("import", project="pool", items=ITEMS)
    browser.open(f"{shared_stack.url}/#/pool/data")
    browser.fill("Which is the most", "long")
    browser.fill("Texts", "All")
    browser.click("Create the task")
    browser.see("No judgments yet")
    for name in ["sim-a", "sim-b"]:
        who = {"project": "pool-scale", "annotator": name}
        judgments = []
        for each in shared_stack.call("bws_next", **who, n=99)["items"]:
            order = sorted(range(4), key=lambda i, texts=each["texts"]: (len(texts[i]), texts[i]))
            judgments.append({"id": each["id"], "best": order[-1], "worst": order[0]})
        shared_stack.call("bws_judge", **who, judgments=judgments)
    browser.open(browser.driver.current_url)
    assert browser.texts("td")[:2] == ["the abstract is awful rubbish", "1.00"]
    browser.see("Split-half Pearson1.00")
    browser.click("Download")
    assert len([json.loads(s) for s in browser.download("pool-scale.jsonl").splitlines()]) == 24
    browser.click("Exclude")
    browser.see("excluded", ".badge")
