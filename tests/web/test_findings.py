"""What the owner's pages show of goals, likely errors and wasted labeling."""

from tests.support.stack import wait_for
from tests.support.study import Study, make_truth


def visit(browser, stack, route):
    browser.open(f"{stack.url}/#/{route}")


def test_the_overview_follows_a_goal(browser, shared_stack):
    run = Study(shared_stack, make_truth(500, off_topic=0.3), "aimed", goal="accuracy=0.9")
    run.answer(list(run.truth)[:150])
    run.settle()
    visit(browser, shared_stack, "aimed/overview")
    browser.see("Goal: 90.0% accuracy")
    run.work()
    browser.see("Labeling is done")
    assert browser.script("return document.querySelector('.curve polyline').points.length") > 1


def test_the_map_suggests_better_labels_and_shows_what_is_skipped(browser, shared_stack):
    truth = make_truth(400, off_topic=0.3)
    wrong = next(i for i, (_, topic) in truth.items() if topic == "fruit")
    truth[wrong] = (truth[wrong][0], "tools")
    run = Study(shared_stack, truth, "doubted", retrain_every=0, strategy="cal", count=7)
    run.answer(list(truth)[:200])
    (error,) = run.call("label_errors")["items"]
    assert (error["id"], error["label"], error["suggested"]) == (wrong, "tools", "fruit")
    assert shared_stack.json("map", "doubted", "--errors") == [error]

    run.call("project_set", balanced=True)
    visit(browser, shared_stack, "doubted/overview")
    browser.click("Queue a round")
    done = wait_for(lambda: run.call("status")["round"]) and run.call("round_show")
    assert (done["options"]["balanced"], done["picked"]) == (True, 7)

    visit(browser, shared_stack, "doubted/map")
    browser.click("likely errors")
    assert browser.texts(".points small") == ["tools → fruit"]
    browser.see("Where labeling is wasted")
