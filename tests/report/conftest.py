import asyncio
import json
import shutil

import pytest

MARKUP = (
    '</script><img src=x onerror="alert(1)"> ]]> &amp; [bold]x[/bold] *y* [z](https://a.example) '
    "@me #1 | {{7*7}}"
)
CODES = "\x1b[2J\x1b]8;;x\x07\x00\r\x9b\u202e\uffff"


@pytest.fixture(scope="module")
def browser():
    """One Chromium for a module, and the event loop that Playwright keeps running for it."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        loop = asyncio.get_running_loop()
        # A run starts a loop of its own, so this one is set aside until a page is opened.
        asyncio._set_running_loop(None)
        yield chromium, loop
        asyncio._set_running_loop(loop)


@pytest.fixture
def view(browser):
    """Open a run's report offline. Any console message, dialog or request fails the test."""
    (chromium, loop), noise, pages = browser, [], []

    def show(folder, address="", *, phone=False, **options):
        asyncio._set_running_loop(loop)
        size = {"width": 390, "height": 844} if phone else {"width": 1280, "height": 800}
        page = chromium.new_page(offline=True, viewport=size, has_touch=phone, **options)
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(error))
        page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.is_navigation_request() or noise.append(r.url))
        page.goto(f"{(folder / 'report.html').as_uri()}#{address}")
        pages.append(page)
        return page

    yield show
    for page in pages:
        page.close()
    asyncio._set_running_loop(None)
    assert noise == []


@pytest.fixture
def markup():
    return MARKUP


@pytest.fixture
def hostile(play, Shop, shop, tmp_path):
    """A run with markup and codes in each name, in a user's words and in the bot's."""
    text = f"=1+1 {CODES} {MARKUP}"
    shop["name"] = text
    shop["intents"] += [
        {"id": name, "utterances": [f"{text} {n}"], "place": {"file": text}}
        for n, name in enumerate((text, "__proto__", "constructor"))
    ]
    shop["nodes"].append({"id": text, "dialog": text, "final": True, "actions": [{"texts": "Hi"}]})
    shop["transitions"] += [
        {"id": intent["id"], "source": "menu", "intent": intent["id"], "target": text}
        for intent in shop["intents"][-3:]
    ]
    shop["warnings"] = [{"message": text}]
    row = {"intent": "refund", "text": f"@SUM(A1) {text}"}
    (tmp_path / "said.jsonl").write_text(json.dumps(row))
    overlay = f'[[accepted]]\nid = "0"\nreason = {json.dumps(text)}\n'
    (tmp_path / "botsim.overlay.toml").write_text(overlay)

    class Hostile(Shop):
        def shipped(self, number):
            return f"{text}\ud800"

    return play(Hostile(), "--utterances", "said.jsonl", "--set", "goals.eval_share=0")
