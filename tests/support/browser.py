"""Real Chromium, driven as a person would."""

import shutil

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By

from tests.support.stack import wait_for

FLAGS = [
    "--headless",
    "--no-sandbox",  # which root, and most containers, cannot have
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser:
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        for flag in FLAGS:
            options.add_argument(flag)
        service = webdriver.ChromeService(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(options, service)
        self.downloads = downloads
        self.command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))
        self.command("Emulation.setFocusEmulationEnabled", enabled=True)
        self.screen(1200, 760)

    def command(self, name, **params):
        return self.driver.execute_cdp_cmd(name, params)

    def screen(self, width, height, phone=False, scale=1):
        size = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.command("Emulation.setDeviceMetricsOverride", **size, mobile=phone)
        self.command("Emulation.setTouchEmulationEnabled", enabled=phone)

    def open(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)
        self.settle()

    def script(self, source, *args):
        return self.driver.execute_script(source, *args)

    def settle(self):
        ready = "return document.querySelector('main[aria-busy=false]') !== null"
        wait_for(lambda: self.script(f"{ready} && !document.querySelector('[aria-busy=true]')"))

    def texts(self, selector):
        source = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.script(source, selector)

    def see(self, text, selector="body"):
        wait_for(lambda: any(text in each for each in self.texts(selector)), seconds=30)

    def find(self, selector, text=""):
        source = """return [...document.querySelectorAll(arguments[0])]
            .find((e) => e.textContent.includes(arguments[1]) && !e.disabled)"""
        return wait_for(lambda: self.script(source, selector, text), seconds=30)

    def click(self, text, selector="button, a, summary"):
        def clicked():
            try:
                self.find(selector, text).click()
            except StaleElementReferenceException:  # a page that refreshes itself
                return False
            return True

        wait_for(clicked)
        self.settle()

    def fill(self, label, value):
        control = self.find("label", label).find_element(By.CSS_SELECTOR, "input, select, textarea")
        if control.tag_name != "select" and control.get_attribute("type") != "file":
            control.clear()
        control.send_keys(str(value))

    def press(self, *strokes):
        """Each of `strokes` is typed at once, and then the page may answer."""
        for keys in strokes:
            webdriver.ActionChains(self.driver, duration=0).send_keys(keys).perform()
            self.settle()

    def download(self, name):
        wait_for((self.downloads / name).exists, seconds=30)
        return (self.downloads / name).read_text()

    def errors(self):
        """Scripts' errors and breaches of the page's policy, since the last call."""
        return [e["message"] for e in self.driver.get_log("browser") if e["source"] != "network"]
