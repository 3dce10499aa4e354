import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import TimeoutError, expect, sync_playwright

PATIENCE = 180


class Visitor:
    """Someone at a browser. BOTSIM_SCREENSHOTS names a folder for the pictures."""

    # What a bot admin would not understand, and could not act on with no command line.
    JARGON = re.compile(r"(?i)\b(episodes?|probes?|stand-ins?|overlay|mend|conclusive)\b")
    COMMANDS = re.compile(r"(?<![\w-])--[a-z]{3,}|botsim [a-z]+|\.toml|\b(run|gates)\.[a-z_]{4,}")
    MARKUP = (
        "<img src=/x onerror=alert(1)> **b** [a](/b) ![c](/d) :red[e] :smile: $f$ www.g.example \\N"
    )

    def __init__(self, context, server):
        self.context, self.server, self.url, self.noise = context, server, server.url, []
        context.set_default_timeout(PATIENCE * 1000)
        context.on("request", self._requested)

    def _requested(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.noise.append(request.url)

    def open(self, path=""):
        page = self.page = self.context.new_page()
        self.main = page.get_by_test_id("stMain")
        page.on("dialog", lambda dialog: (self.noise.append(dialog.message), dialog.dismiss()))
        # A request that the page's policy stops is no request, and shows only here.
        page.on("console", lambda m: "Content Security" in m.text and self.noise.append(m.text))
        if page.goto(self.url + path).status == 401:
            self.picture("sign-in")
            page.get_by_label("Token").fill(self.server.token)
            self.click("Sign in")

    def settle(self):
        self.page.wait_for_selector("[data-test-script-state=notRunning]")
        self.page.locator("[data-stale=true]").first.wait_for(state="detached")
        assert not self.page.get_by_test_id("stException").count()
        assert not self.COMMANDS.search(text := self.main.inner_text()), text
        assert not self.JARGON.search(text), text

    def names_a_command(self, report):
        return self.COMMANDS.search(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]+>", " ", report))

    def sees(self, text, picture=None):
        self.main.get_by_text(text).locator("visible=true").first.wait_for()
        self.settle()
        if picture:
            self.picture(picture)

    def picture(self, name):
        if folder := os.environ.get("BOTSIM_SCREENSHOTS"):
            self.page.wait_for_timeout(700)
            self.page.screenshot(path=Path(folder) / f"{name}.png")

    def click(self, name, role="button", nth=0):
        self.page.get_by_role(role, name=name).nth(nth).click()

    def double_click(self, name):
        self.page.get_by_role("button", name=name).first.dblclick(delay=40)

    def fill(self, label, text):
        self.settle()
        field = self.main.get_by_label(label, exact=True).locator("visible=true")
        field.fill(text)
        field.blur()

    def add_file(self, label, name, content):
        field = self.page.get_by_test_id("stFileUploader").filter(has_text=label)
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        field.locator("input[type=file]").set_input_files(file)

    def add_sheet(self, name, content):
        self.add_file("Add a sheet", name, content)

    def upload(self, name, content):
        self.sees("The export: a zip")
        self.add_file("The export: a zip", name, content)
        self.sees(name)

    def go(self, name):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
        self.main.get_by_role("heading", name=name.replace("Bots", "Test a"), level=1).wait_for()
        self.settle()

    def choose(self, label, option):
        """The list shuts when the page scrolls or is drawn again, and must then be opened anew."""
        box = self.page.get_by_role("combobox", name=re.compile(f"(^|\\. ){re.escape(label)}$"))
        for _ in range(PATIENCE // 5):
            self.settle()
            box.first.click()
            with suppress(TimeoutError):
                self.page.get_by_role("option", name=option).first.click(timeout=5000)
                return
            box.first.blur()
        pytest.fail(f"{label} offers no {option}")

    def download(self, name):
        with self.page.expect_download() as download:
            self.click(name)
        self.downloaded = download.value.suggested_filename
        return download.value.path()


@pytest.fixture(scope="module")
def _browser():
    """Playwright's loop must not outlast a module."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        # Drawing through an emulated GPU would take most of the time.
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser.new_context(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
    expect.set_options(timeout=None)


@pytest.fixture(scope="module")
def _visitor(_browser, _site):
    return Visitor(_browser, _site)


@pytest.fixture
def admin(_visitor, site, request):
    """A visitor of `site`. A request to any other address, or a dialog, fails the test."""
    _visitor.open()
    _visitor.sees("Test a chatbot", "start")
    yield _visitor
    _visitor.picture(request.node.name)
    for page in _visitor.context.pages:
        page.close()
    noise, _visitor.noise[:] = list(_visitor.noise), []
    assert noise == []
