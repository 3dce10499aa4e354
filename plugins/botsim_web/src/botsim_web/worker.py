"""The process of one job. It knows neither the database nor the token.

It reads an `Order` from stdin, and writes its progress and its outcome to stdout, a JSON line each.
Each further byte acts as Ctrl-C. The end of its input means that the server is gone, however that
came about, and it then ends at once with all that it started.
"""

import json
import os
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import Thread
from typing import IO, Any

from attrs import evolve, field, frozen

import botsim_core as core
from botsim_core import BotsimError, Pipeline, Run
from botsim_web import tasks
from botsim_web.errors import explain, other_platform
from botsim_web.offers import pipeline_of
from botsim_web.wording import report_for_the_app, reworded, write_report

# In the folder of a prepared run: a copy of the overlay as it was then.
PREPARED_WITH = "prepared.overlay.toml"
# What needs test data, as far as the design tells.
BLOCKERS = "blockers.json"


@frozen(kw_only=True)
class Order:
    kind: str
    folder: str
    source: str | None = None
    against: str | None = None
    # The bot's, once it is known.
    platform: str | None = None
    flags: Mapping[str, Any] = field(repr=False)
    # The folder of the team's rules and tests, and the files and folders of its logs.
    tests: str | None = None
    logs: Sequence[str] = ()
    # What only one kind of job takes.
    options: Mapping[str, Any] = field(factory=dict)


def main() -> None:
    # Whatever a plugin prints must not pass for a report.
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    orders = os.fdopen(os.dup(0), "rb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    order = Order(**json.loads(orders.readline()))

    def tell(**news: Any) -> None:
        reports.write(json.dumps(news) + "\n")

    def progress(step: str, done: int, total: int) -> None:
        tell(step=step, done=done, total=total)

    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        Thread(target=_watch, args=(orders,), daemon=True).start()
        scratch = Path.cwd()
        flags = {**order.flags, "report.html.app": True}
        if order.kind in ("report", "html"):
            # These run no check, and one that the run had switched off need not be installed here.
            flags["checks.disabled"] = []
        pipeline = evolve(pipeline_of(flags), progress=progress)
        pipeline = tasks.with_files(pipeline, order.tests, order.logs)
        with report_for_the_app(Run(order.folder), pipeline):
            match order.kind:
                case "read_tests":
                    tell(answer=tasks.read_tests(order, pipeline))
                case "audit":
                    tasks.audit(order, pipeline)
                case "study":
                    tasks.study(order, pipeline, scratch)
                case "explore":
                    tasks.explore(order, pipeline)
                case _:
                    _work(order, pipeline)
        tell(state="done")
    except BotsimError as error:
        tell(state="failed", error=explain(error))
    except KeyboardInterrupt:
        pass


def _watch(orders: IO[bytes]) -> None:
    while orders.read(1):
        os.kill(os.getpid(), signal.SIGINT)
    os.killpg(os.getpid(), signal.SIGKILL)


def _work(order: Order, pipeline: Pipeline) -> None:
    run = Run(order.folder)
    source, against = (Path(path) if path else None for path in (order.source, order.against))
    if order.kind == "fixes":
        _fixes(run, against or source)
        return
    if order.kind == "report":
        pipeline.report(run.folder)
        return
    if order.kind == "html":
        write_report(run, reworded(core.read_summary(run)), pipeline)
        return
    assert source is not None
    match order.kind:
        case "parse" | "check":
            pipeline.parse(source, run.folder, overwrite=True)
            _check_platform(run, source, order.platform)
            pipeline.check_utterances(run.folder)
            if order.kind == "check":
                tested = pipeline.tested_platform(run.folder, against)
                _check_client(run, against or source, order.flags, tested)
                # Only planning tells whether a name means any part of the bot.
                if order.flags.get("run.only"):
                    pipeline.goals(run.folder)
        case "prepare":
            overlay = Path(order.flags["run.overlay"]).read_text("utf-8")
            pipeline.parse(source, run.folder, overwrite=True)
            _check_platform(run, source, order.platform)
            pipeline.paraphrase(run.folder)
            run.write(PREPARED_WITH, overlay)
        case "chat":
            _check_client(pipeline.parse(source, Path("read")), against or source, order.flags)
            tasks.chat(order, pipeline)
        case "blockers":
            found = core.find_blockers(run, core.read_overlay(Path(order.flags["run.overlay"])))
            run.write(BLOCKERS, json.dumps([blocker._asdict() for blocker in found]))
        case "paraphrase":
            pipeline.paraphrase(run.folder)
        case "goals":
            pipeline.goals(run.folder)
        case "simulate":
            _check_platform(run, source, order.platform)
            _check_client(run, source, order.flags)
            pipeline.simulate(run.folder, resume=True)
        case "run":
            # The checks need the platform, which only a parse tells.
            if not run.has("manifest.json"):
                pipeline.parse(source, run.folder, overwrite=True)
            _check_platform(run, source, order.platform)
            tested = pipeline.tested_platform(run.folder, against)
            _check_client(run, against or source, order.flags, tested)
            pipeline.run(source, run.folder, against=against, resume=True)


def _check_platform(run: Run, source: Path, expected: str | None) -> None:
    """A bot's corrections, acceptances and history mean nothing to another platform's export."""
    platform = run.manifest.platform
    if expected not in (None, platform) and not run.has("episodes.jsonl"):
        raise BotsimError(other_platform(f"{source.name} is an export", platform, expected))


def _check_client(run: Run, source: Path, flags: Mapping[str, Any], tested: str = "") -> None:
    """A client that the operator did not name must say that it stays on this machine.

    `tested` is the platform of `source`, which in a migration need not be that of the run.
    """
    if "client.name" in flags:
        return
    installed, name = core.installed_components(), tested or run.manifest.platform
    platform = installed["parser"][name]
    if isinstance(platform, core.Platform) and platform.client in installed["client"]:
        client = installed["client"][platform.client]
        prefix = "parser."
        own = {k.removeprefix(prefix): v for k, v in flags.items() if k.startswith(prefix)}
        own.pop("name", None)
        try:
            with core.open_source(source, platform.recognises) as path:
                options = own if name == run.manifest.platform else {}
                context = core.Context(source=path, parser_options=options)
                if client.factory(
                    core.load_record({}, client.options, "client"), context
                ).traits.local:
                    return
        except BotsimError as error:
            # Advice on the client's options is of no use to someone who may not set them.
            if "client." not in str(error):
                raise
    raise BotsimError(
        f'This bot of the platform "{name}" cannot run on the server, so it needs a connection to '
        "a deployed one. Choose one under Client, or ask the server's operator to offer one."
    )


def _fixes(run: Run, source: Path | None) -> None:
    if source is None:
        raise BotsimError(
            "The fixes are written in the export's format, and this imported run has no export. "
            "Upload the bot's export first."
        )
    out = Path.cwd() / "fixes"
    with tasks.writing_only_within(Path.cwd()):
        tasks.pack_fixes(out, core.write_fixes(run, out, source))


if __name__ == "__main__":
    main()
