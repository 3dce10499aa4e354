"""Measure each row of docs/measurements.md beside its baseline. Arguments name the rows to run.

The two sides of a row take turns, so that a drift in the machine's speed hits both.
"""

import asyncio
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import venv
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from statistics import median

import aiohttp
from changed_runs import commit
from speed_copies import write_copies
from speed_shapes import SHAPES, design_of, hub, reachable_parts, tangle

from botsim_core import Pipeline, Run
from botsim_core.plugins.registry import Registry

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))
import orders  # noqa: E402

BOTSIM = Path(sys.executable).with_name("botsim")
ROUNDS, TASKS, AT_ONCE = 5, 20, 64
# The rows that take minutes for each side.
LONG_ROUNDS = 1
RELEASE = "111aaf2"
PAGE = "flows/Make a Payment fjord/pages/Collect Date.json"
PROMPT = "When would you like the scheduled payment to take place?"
FUNCTION = "--set=client.target=orders:reply"


def side_by_side(*sides, rounds=ROUNDS):
    """Return the median of each side."""
    results = [[side() for side in sides] for _ in range(rounds)]
    return [median(column) for column in zip(*results, strict=True)]


def row(work, ours, baseline, ratio, target):
    print(f"| {work} | {ours} | {baseline} | {ratio} | {target} |", flush=True)


def design(tasks):
    Path(name := f"orders-{tasks}.json").write_text(json.dumps(orders.design(tasks)))
    return name


def command(source, episodes, *flags):
    sizes = [f"--episodes={episodes}", "--set=goals.paraphrases_per_seed=0"]
    return [BOTSIM, "run", source, "--out=run", "--overwrite", *sizes, *flags]


def passed_summary():
    summary = json.loads(Path("run/summary.json").read_text())
    if summary["episodes"]["passed"] != summary["episodes"]["total"]:
        sys.exit(f"This run does not count, as not every episode passed: {summary['episodes']}")
    return summary


def turns_a_second(source, episodes, *flags):
    subprocess.run(command(source, episodes, *flags), check=True, stdout=subprocess.DEVNULL)
    summary = passed_summary()
    return summary["turns"] / summary["simulation_seconds"]


def scripts():
    """What each user of the last run said, for a baseline to say again."""
    episodes = Run("run").episodes()
    return [[line.text for line in e.transcript if line.speaker == "user"] for e in episodes]


@contextmanager
def served(delay):
    server = subprocess.Popen([sys.executable, "orders.py", str(delay)], stdout=subprocess.PIPE)
    try:
        yield server.stdout.readline().decode().strip()
    finally:
        server.kill()
        server.wait()


def over_http(url, episodes, *more):
    flags = (f"--set=client.url={url}", f"--concurrency={AT_ONCE}", *more)
    return turns_a_second(design(TASKS), episodes, *flags)


async def bare_loop(url):
    talks, name = scripts(), time.time()
    left = enumerate(talks)

    async def user(session):
        for number, texts in left:
            for text in texts:
                body = {"session": f"{name}-{number}", "text": text}
                async with session.post(url, json=body) as response:
                    assert (await response.json())["messages"]

    async with aiohttp.ClientSession() as session:
        began = time.perf_counter()
        await asyncio.gather(*(user(session) for _ in range(AT_ONCE)))
        return sum(map(len, talks)) / (time.perf_counter() - began)


def http():
    with served(0) as url:
        ours, bare = side_by_side(lambda: over_http(url, 4000), lambda: asyncio.run(bare_loop(url)))
    theirs = f"a bare aiohttp loop, {bare:,.0f}"
    row("`http` client, instant bot", f"{ours:,.0f} turns/s", theirs, f"{ours / bare:.0%}", "70%")


def with_botium(url):
    """It plays every tenth conversation of the last run, and checks each reply."""
    shutil.rmtree("convos", ignore_errors=True)
    Path("convos").mkdir()
    episodes = list(Run("run").episodes())[::10]
    for episode in episodes:
        blocks = (
            f"#{'me' if s.speaker == 'user' else 'bot'}\n{s.text}" for s in episode.transcript
        )
        Path(f"convos/{episode.id}.convo.txt").write_text("\n\n".join([episode.id, *blocks]))
    seconds = subprocess.check_output(["node", "speed_botium.js", url, "convos"])
    return sum(episode.turns for episode in episodes) / float(seconds)


def botium():
    if not shutil.which("npm"):
        print("| Botium is left out, as it needs npm |")
        return
    os.environ["BOTIUM_ANALYTICS"] = "false"
    shutil.copy(HERE / "speed_botium.js", ".")
    install = ["npm", "install", "--prefix=.", "--ignore-scripts", "botium-core@1.15.13"]
    subprocess.run(install, check=True, capture_output=True)
    with served(0) as url:
        ours, peer = side_by_side(lambda: over_http(url, 4000), lambda: with_botium(url))
    theirs = f"botium-core, {peer:,.0f}"
    row("the same", f"{ours:,.0f} turns/s", theirs, f"{ours / peer:.1f} times", "6 times")


def latency():
    """The check `users_mixed` sends one message at a time, so a second row leaves it out."""
    works = {
        "the same, 50 ms a reply": (),
        "without `users_mixed`": ("--set=checks.disabled=users_mixed",),
    }
    with served(0.05) as url:
        sides = (partial(over_http, url, 4000, *flags) for flags in works.values())
        rates, limit = side_by_side(*sides, rounds=3), AT_ONCE / 0.05
    for work, ours in zip(works, rates, strict=True):
        row(work, f"{ours:,.0f} turns/s", f"the limit, {limit:,.0f}", f"{ours / limit:.0%}", "90%")


def plain_loop():
    talks, began = scripts(), time.perf_counter()
    for number, texts in enumerate(talks):
        for text in texts:
            assert orders.reply(number, text)
    orders.sessions.clear()
    return sum(map(len, talks)) / (time.perf_counter() - began)


def python():
    ours, plain = side_by_side(lambda: turns_a_second(design(TASKS), 10_000, FUNCTION), plain_loop)
    theirs = f"a plain loop, {plain:,.0f}"
    row("`python` client", f"{ours:,.0f} turns/s", theirs, f"{ours / plain:.1%}", "15,000 turns/s")


def large():
    runs = (partial(turns_a_second, design(n), 10_000, FUNCTION) for n in (1000, 100))
    big, small = (1e6 / rate for rate in side_by_side(*runs))
    theirs = f"100 tasks, {small:.0f} µs"
    row("a turn, 1,000 tasks", f"{big:.0f} µs", theirs, f"{big / small:.2f} times", "1.5 at most")


def preparation_seconds(source):
    pipeline, began = Pipeline(), time.process_time()
    pipeline.parse(Path(source), Path("prepared"), overwrite=True)
    pipeline.goals(Path("prepared"))
    return time.process_time() - began


def cycles():
    # A new process for each run, as the command has, so that none finds its memory ready.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:

        def seconds(shape, size):
            Path("shape.json").write_text(json.dumps(design_of(shape, size)))
            return pool.submit(preparation_seconds, "shape.json").result()

        for shape in SHAPES:
            big, small = side_by_side(*(partial(seconds, shape, n) for n in (1000, 100)), rounds=3)
            work, theirs = f"parse, lint and goals, {shape.__name__}", f"100 nodes, {small:.2f} s"
            row(work, f"{big:.1f} s", theirs, f"{big / small:.1f} times", "15 at most")


@cache
def release():
    """Install the last release beside this checkout, and return its folder of programs."""
    export = subprocess.check_output(["git", "-C", HERE.parents[1], "archive", RELEASE])
    with tarfile.open(fileobj=io.BytesIO(export)) as files:
        files.extractall("release", filter="data")
    venv.create("release/venv", with_pip=True)
    packages = ["./release", "./release/plugins/botsim_dialogflow"]
    subprocess.run(["release/venv/bin/pip", "install", "--quiet", *packages], check=True)
    return Path("release/venv/bin").resolve()


def command_seconds(*args):
    """By the clock, from start to end. A verdict of any kind counts, and a refusal does not."""
    began = time.perf_counter()
    ended = subprocess.run(args, check=False, stdout=subprocess.DEVNULL)
    assert ended.returncode in (0, 1, 3), args
    return time.perf_counter() - began


def covered(folder):
    coverage = json.loads(Path(folder, "summary.json").read_text())["coverage"]
    return sum(coverage[kind]["covered"] for kind in ("nodes", "intents", "transitions"))


def copies():
    agent = write_copies(Path(os.environ["BOTSIM_CORPUS"], "cx", "financial"), Path("copies"))
    sides = (
        partial(command_seconds, program, "run", agent, f"--out={out}", "--overwrite")
        for program, out in ((BOTSIM, "ours"), (release() / "botsim", "theirs"))
    )
    ours, theirs = side_by_side(*sides, rounds=LONG_ROUNDS)
    row(
        "`botsim run`, ten copies of an agent",
        f"{ours:.0f} s, {covered('ours'):,} parts covered",
        f"the release, {theirs:.0f} s and {covered('theirs'):,} parts",
        f"{theirs / ours:.1f} times as fast",
        "3 times",
    )
    commit(agent)
    text = (agent / PAGE).read_text(encoding="utf-8")
    (agent / PAGE).write_text(text.replace(PROMPT, "On which day shall I pay?"), encoding="utf-8")
    part = command_seconds(BOTSIM, "run", agent, "--changed-since=HEAD", "--out=changed")
    assert json.loads(Path("changed/summary.json").read_text())["changes"]
    work, whole = "`--changed-since`, one page of those", f"the full run, {ours:.0f} s"
    row(work, f"{part:.1f} s", whole, f"{part / ours:.2f} of its time", "0.1 at most")


def planning_seconds(program, out):
    parsing = command_seconds(program, "parse", "shape.json", f"--out={out}", "--overwrite")
    return parsing + command_seconds(program, "goals", out)


def shapes():
    for shape in (hub, tangle):
        Path("shape.json").write_text(json.dumps(data := design_of(shape, 1000)))
        sides = ((BOTSIM, "ours"), (release() / "botsim", "theirs"))
        ours, theirs = side_by_side(
            *(partial(planning_seconds, *side) for side in sides), rounds=LONG_ROUNDS
        )
        parts = reachable_parts(data)
        new, old = (
            len(parts - json.loads(Path(out, "unplanned.json").read_text()).keys()) / len(parts)
            for _, out in sides
        )
        row(
            f"parse, lint and goals, {shape.__name__} of 1,000 nodes",
            f"{ours:.0f} s, {new:.1%} with a goal",
            f"the release, {theirs:.0f} s and {old:.1%}",
            f"{ours / theirs:.2f} of its time",
            "95% with a goal, in no more time",
        )


def million():
    began = time.perf_counter()
    process = subprocess.Popen(command(design(TASKS), 10**6, FUNCTION), stdout=subprocess.DEVNULL)
    peak = os.wait4(process.pid, 0)[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    assert passed_summary()["episodes"]["total"] == 10**6
    assert Path("run/report.html").exists()
    work = f"a million episodes, with the report ({(time.perf_counter() - began) / 60:.0f} min)"
    row(work, f"{peak:.0f} MB", "", "", "under 500 MB")


def workers():
    sound = Registry.discover().get("parser", "flowbot").demo.source.with_name("travel-sound.yaml")
    two, one = side_by_side(
        *(partial(turns_a_second, sound, 60_000, f"--workers={n}") for n in (2, 1)), rounds=3
    )
    work, theirs = "`--workers 2`, flowbot emulator", f"one worker, {one:,.0f}"
    row(work, f"{two:,.0f} turns/s", theirs, f"{two / one:.2f} times", "1.7 times")


def start():
    sides = (
        partial(command_seconds, BOTSIM, "--help"),
        partial(command_seconds, sys.executable, "-c", "import typer"),
    )
    ours, bare = side_by_side(*sides, rounds=21)
    theirs = f"`import typer`, {bare:.2f} s"
    row("`botsim --help`", f"{ours:.2f} s", theirs, f"{ours / bare:.1f} times", "3 at most")


ROWS = (http, botium, latency, python, large, cycles, copies, shapes, million, workers, start)

if __name__ == "__main__":
    rows = {measure.__name__: measure for measure in ROWS}
    if unknown := set(sys.argv[1:]) - set(rows):
        sys.exit(f"There is no row {unknown.pop()}. The rows are {', '.join(rows)}.")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        shutil.copy(orders.__file__, ".")
        print("| Work | BotSIM | Baseline | Ratio | Target |\n|---|---|---|---|---|")
        for name in sys.argv[1:] or rows:
            rows[name]()
