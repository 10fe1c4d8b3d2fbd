"""Fixtures and probes for the tests of the web app."""

import pytest

from tests.support.browser import Browser

ITEMS = [{"id": str(i), "text": f"text number {i}"} for i in range(9)]


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("downloads"))
    # Animations would only cost time.
    still = [{"name": "prefers-reduced-motion", "value": "reduce"}]
    browser.command("Emulation.setEmulatedMedia", features=still)
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    """Fails the test if a script has thrown, or has broken the page's policy."""
    yield chromium
    chromium.script("localStorage.clear(); sessionStorage.clear()")
    chromium.driver.get("about:blank")
    chromium.screen(1200, 760)
    assert chromium.errors() == []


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


def fits(browser, classes=3):
    """Whether the text, the finder, the first classes and all steps are in sight."""
    return browser.script(
        """
        const page = document.documentElement;
        const isInSight = (element) => {
          const {left, right, top, bottom} = element.getBoundingClientRect();
          const isAt = (y) => element.contains(document.elementFromPoint((left + right) / 2, y));
          return isAt(top + 2) && isAt(bottom - 2);
        };
        const parts = `.reading, .finder, .choices:not(.all) > :nth-child(-n+${arguments[0]}),
          .saving > button, .steps button`;
        return page.scrollHeight <= innerHeight && page.scrollWidth <= innerWidth &&
          [...document.querySelectorAll(parts)].filter((e) => e.offsetParent).every(isInSight);""",
        classes,
    )


def offered(browser):
    """From each key to the class that it chooses."""
    return dict(
        browser.script("""return [...document.querySelectorAll('.choice:has(kbd)')]
            .map((e) => [e.querySelector('kbd').textContent, e.value])""")
    )


def tick(browser, *names):
    """Selects rows of an owner's table."""
    for name in names:
        browser.find(f"input[aria-label='Select {name}']").click()


def shown(browser):
    return browser.texts(".item")[0]
