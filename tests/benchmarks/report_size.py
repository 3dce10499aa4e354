"""The size of the report of a long run, the cost of writing it, and how soon each view is shown.

    python tests/benchmarks/report_size.py OUT [EPISODES] [SOURCE]

The run folder OUT is reused if it has episodes. SOURCE is by default the flowbot demo. Views are
timed in Chromium, as the CPU seconds of the page's main thread.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from botsim_core.plugins.registry import Registry

VIEWS = "overview findings fixes coverage intents confusion utterances graph paths transcripts"


def botsim(*args):
    """Return the command's CPU seconds and its peak memory in megabytes."""
    command = [sys.executable, "-m", "botsim_core", *map(str, args)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
        sys.exit(f"botsim {args[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def browse(path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        before = 0
        for name in VIEWS.split():
            page.goto(f"{path.resolve().as_uri()}#{name}")
            page.wait_for_selector(f"nav a[href='#{name}'][aria-current]")
            page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
            metrics = {
                m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]
            }
            print(f"{name}: {metrics['ThreadTime'] - before:.2f} s")
            before = metrics["ThreadTime"]
        print(" ".join(page.locator("#left-out").text_content().split()))


def main(out, episodes=100_000, source=None):
    out = Path(out)
    if not (out / "episodes.jsonl").exists():
        source = source or Registry.discover().get("parser", "flowbot").demo.source
        botsim("run", source, "--out", out, "--episodes", episodes)
    print("Reports written in {:.0f} CPU seconds and {:.0f} MB".format(*botsim("report", out)))
    for name in ("episodes.jsonl", "report.html", "summary.json", "junit.xml", "summary.md"):
        print(f"{name}: {(out / name).stat().st_size / 1e6:.2f} MB")
    browse(out / "report.html")


if __name__ == "__main__":
    main(*sys.argv[1:])
