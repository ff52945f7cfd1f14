"""A real server on loopback, and a visitor who uses it through Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psutil
from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

from fsmetrics.dashboard.shell.navigation import PAGES, pages_of
from fsmetrics.service.runner_control import stop_runner

PATIENCE_SECONDS = 400
_LIST_SECONDS = 20
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
# Drawing a spinner without a graphics card takes much of a core from the work that it waits for.
_NO_ANIMATIONS = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync('*, ::before, ::after {animation-duration: 0s !important}');
    document.adoptedStyleSheets = [sheet];
}"""


def chromium_path():
    """The headless shell takes about two thirds of the processor time."""
    found = map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))
    return os.environ.get("FSMETRICS_CHROMIUM") or next(filter(None, found), None)


def launch(playwright):
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    browser = playwright.chromium.launch(executable_path=chromium_path(), args=CHROMIUM_FLAGS)
    # Linux shares time between sessions, and Chromium starts one of its own. It takes the priority of ours.
    for child in psutil.Process().children(recursive=True):
        with suppress(OSError):
            niceness = Path("/proc/self/autogroup").read_text().split()[-1]
            if "chrom" in Path(f"/proc/{child.pid}/comm").read_text():
                Path(f"/proc/{child.pid}/autogroup").write_text(niceness)
    return browser


class Server:
    def __init__(
        self,
        home,
        *flags,
        command=(sys.executable, "-m", "fsmetrics", "app", "--no-browser", "--port"),
        cwd=None,
    ):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.home, self.url, self.cwd = Path(home), f"http://127.0.0.1:{self.port}", cwd
        self.command = [*map(str, command), str(self.port), *flags]
        self.log = self.home.with_suffix(".log")

    def start(self):
        with self.log.open("ab") as log:
            environment = os.environ | {"FSMETRICS_HOME": str(self.home)}
            self.process = subprocess.Popen(
                self.command, env=environment, stdout=log, stderr=log, cwd=self.cwd or self.home.parent
            )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                with direct.open(f"{self.url}/_stcore/health"):
                    return self
            except OSError:
                time.sleep(0.2)
        raise AssertionError(self.log.read_text())

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()
        stop_runner(self.home)


class Visitor:
    def __init__(self, browser, url, theme="light", height=800, width=1280, **options):
        self.context = browser.new_context(
            viewport={"width": width, "height": height},
            color_scheme=theme,
            reduced_motion="reduce",
            **options,
        )
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page, self.url, self.outside_requests = self.context.new_page(), url, []
        self.context.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), self._block)
        self.context.add_init_script(_NO_ANIMATIONS)
        self.main = self.page.get_by_test_id("stMain")

    def _block(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def open(self, path=""):
        self.page.goto(path if path.startswith("http") else f"{self.url}/{path}")
        expect(self.main.get_by_role("heading").first).to_be_visible()
        return self.settle()

    def settle(self):
        """Wait until the script has stayed finished for a moment."""
        self.page.wait_for_function(
            """() => {
                const busy = document.querySelector('[data-testid=stApp]')?.dataset.testScriptState !== 'notRunning'
                    || document.querySelector('[data-testid=stSkeleton]');
                window.calm = busy ? 0 : (window.calm || 0) + 1;
                return window.calm > 3 && !(window.calm = 0);
            }""",
            polling=50,
        )
        assert "Something went wrong" not in self.text
        return self

    @property
    def text(self):
        return self.main.inner_text().replace("\u2060", "")

    def parameter(self, name):
        return parse_qs(urlsplit(self.page.url).query)[name][0]

    def sees(self, text):
        wanted = self.main.get_by_text(text).or_(self.main.get_by_text("Something went wrong"))
        expect(wanted.filter(visible=True).first).to_be_visible()
        return self.settle()

    def go(self, title):
        """To a view by its title: through its section in the sidebar, and then the row of views."""
        section = next(place.section for place in PAGES.values() if place.title == title)
        views = [PAGES[name].title for name in pages_of(section)]
        if self.page.title().removesuffix(" · fsmetrics") not in views:
            if (opener := self.page.get_by_test_id("stExpandSidebarButton")).is_visible():
                opener.click()
            self._follow(self.page.get_by_test_id("stSidebar"), section, views[0])
        if self.page.title() != f"{title} · fsmetrics":
            self._follow(self.main.locator(".st-key-view-row"), title, title)
        return self

    def _follow(self, links, label, title):
        links.get_by_role("link").filter(has=self.page.get_by_text(label, exact=True)).click()
        expect(self.page).to_have_title(f"{title} · fsmetrics")
        self.settle()

    def press(self, name):
        self.page.locator("button").filter(
            has=self.page.get_by_text(name, exact=True), visible=True
        ).first.click()
        return self.settle()

    def expand(self, title):
        self.main.locator("summary").filter(has_text=title, visible=True).first.click()
        return self.settle()

    def tick(self, label):
        self.main.get_by_test_id("stCheckbox").get_by_text(label).first.click()
        return self.settle()

    def _widget(self, label, *kinds):
        widgets = self.main.locator(", ".join(f"[data-testid={kind}]" for kind in kinds))
        return widgets.filter(has=self.page.get_by_text(label, exact=True), visible=True).first

    def choose(self, label, option):
        box = self._widget(label, "stSelectbox", "stMultiSelect").locator("input")
        wanted = self.page.get_by_role("option", name=option, exact=True)
        for _ in range(PATIENCE_SECONDS // _LIST_SECONDS):
            box.click()
            box.fill(option)
            with suppress(BrowserTimeout):  # a list may close when the page moves under it
                wanted.click(timeout=_LIST_SECONDS * 1000)
                break
            box.blur()
        else:
            raise AssertionError(f"'{label}' doesn't offer '{option}'")
        box.blur()
        return self.settle()

    def enter(self, label, value):
        box = self._widget(label, "stNumberInput", "stTextInput").locator("input")
        box.fill(str(value))
        box.press("Enter")
        return self.settle()

    def slide(self, label, steps):
        thumb = self._widget(label, "stSlider").get_by_role("slider")
        for _ in range(abs(steps)):
            thumb.press("ArrowRight" if steps > 0 else "ArrowLeft")
        self.page.wait_for_timeout(400)  # a slider sends its value after a pause
        return self.settle()

    def upload(self, label, path):
        self._widget(label, "stFileUploader").locator("input").set_input_files(path)
        return self

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return Path(started.value.path()).read_bytes()

    def starts_briefly(self):
        return self.expand("Advanced settings").enter("Repeats", 1).press("Start").finishes()

    def finishes(self):
        expect(self.main.get_by_test_id("stProgress")).to_have_count(0)
        return self.settle()
