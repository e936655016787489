"""The system's own Chromium and Firefox, headless, behind one small interface."""

import json
import shutil
import socket
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import Error, sync_playwright

HEIGHT = 800
# What a test's script may use. `all` gives the matches that are shown, and `until` waits for a value.
_PRELUDE = """
const all = (selector, text = "") => [...document.querySelectorAll(selector)].filter(
    (node) => node.checkVisibility() && node.textContent.includes(text));
const one = (selector, text) => all(selector, text)[0];
const texts = (selector) => all(selector).map((node) => node.textContent.trim());
const box = (node) => node.getBoundingClientRect();
const until = async (get) => {
    for (let tries = 0; tries < 1400 && !get(); tries++) await new Promise((done) => setTimeout(done, 20));
    if (!get()) throw new Error(`never: ${get}`);
    return get();
};
"""


class Tab:
    def run(self, expression, **values):
        names = "".join(f"const {name} = {json.dumps(value)};" for name, value in values.items())
        return self.evaluate(f"(async () => {{ {_PRELUDE} {names} return await ({expression}); }})()")

    def wait_for(self, condition, **values):
        self.run(f"until(() => {condition}).then(Boolean)", **values)

    def click(self, node):
        """With the mouse, at the middle of what the expression gives, so whatever lies on top gets it."""
        self.run(f"{node}.scrollIntoView({{block: 'center'}})")
        x, y, width, height = self.run(f"['x', 'y', 'width', 'height'].map((name) => box({node})[name])")
        self.click_at(round(x + width / 2), round(y + height / 2))


class _ChromiumTab(Tab):
    def __init__(self, page):
        self.page, self.problems = page, []
        self.evaluate, self.click_at, self.press = page.evaluate, page.mouse.click, page.keyboard.press
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.problems.append(error))
        page.on("console", lambda message: self.problems.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith("http") and self.problems.append(request.url)
        )

    def open(self, path, width=1280):
        self.page.set_viewport_size({"width": width, "height": HEIGHT})
        self.page.goto("about:blank")
        self.page.goto(path.as_uri())
        return self

    def take_problems(self):
        found, self.problems = self.problems, []
        return found


class _FirefoxTab(Tab):
    def __init__(self, client):
        self.client = client

    def evaluate(self, expression):
        return self.client.execute_script(f"return {expression}", sandbox=None)

    def click_at(self, x, y):
        mouse = self.client.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(x, y).click().perform()

    def press(self, key):
        # WebDriver's codes for these keys.
        code = {"Enter": "\ue007", "Escape": "\ue00c", "ArrowRight": "\ue014"}[key]
        self.client.actions.sequence("key", "keyboard").key_down(code).key_up(code).perform()

    def open(self, path, width=1280):
        """A window of Firefox is never narrower than about 500 pixels."""
        self.client.navigate("about:blank")
        self.client.set_window_rect(width=width, height=HEIGHT + self.evaluate("outerHeight - innerHeight"))
        self.client.navigate(path.as_uri())
        self.evaluate("""(window.problems = [], ["error", "unhandledrejection"].forEach((kind) =>
            addEventListener(kind, (event) => problems.push(String(event.message ?? event.reason)))))""")
        return self

    def take_problems(self):
        return self.evaluate("window.problems ?? []")


def _installed(*names):
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    installed = _installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=installed)
        except Error:
            if installed:
                raise
            pytest.skip("no Chromium is installed: install your system's, or `playwright install chromium`")
        with closing(browser):
            yield _ChromiumTab(browser.new_page())


@contextmanager
def firefox(folder):
    """Playwright needs its own build of Firefox. Mozilla's Marionette drives the stock one."""
    installed = _installed("firefox-esr", "firefox")
    if not installed:
        pytest.skip("Firefox is not installed")
    marionette = pytest.importorskip("marionette_driver.marionette")
    # Firefox calls home as it starts. Its only way out is a proxy that is ours and never listens.
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        host, port = dead_end.getsockname()
        preferences = {
            "network.proxy.type": 1,
            **{f"network.proxy.{scheme}": host for scheme in ("http", "ssl")},
            **{f"network.proxy.{scheme}_port": port for scheme in ("http", "ssl")},
            "network.proxy.allow_bypass": False,
            "network.proxy.failover_direct": False,
            "network.dns.disabled": True,
            "network.trr.mode": 5,
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
        }
        places = {"workspace": str(folder), "gecko_log": str(folder / "gecko.log")}
        client = marionette.Marionette(
            port=0, app="fxdesktop", bin=installed, headless=True, prefs=preferences, **places
        )
        try:
            client.start_session()
            yield _FirefoxTab(client)
        finally:
            client.cleanup()
