"""The jobs that are no stage of a run. All of this happens in a job's own process."""

import json
import os
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import asdict, evolve

import botsim_core as core
from botsim_core import BotsimError, BotTurn, Pipeline, PlayedTurn, Run
from botsim_web.errors import explain
from botsim_web.wording import plain

if TYPE_CHECKING:
    from botsim_web.worker import Order

STUDY, EXPLORED, CHAT = "study.json", "explored.json", "chat.json"
CHAT_IDLE_MINUTES = 15
_TESTS = "tests"
_MOST_CASES = 20_000


def with_files(pipeline: Pipeline, tests: str | None, logs: Sequence[str]) -> Pipeline:
    """Put a team's files into the working folder, so that findings name them with no path."""
    if not (tests or logs):
        return pipeline
    # Readers of tests look a few folders up for what a suite shares, and must find nothing there.
    Path("inputs/here").mkdir(parents=True)
    os.chdir("inputs/here")
    settings = dict(pipeline.settings)
    if tests:
        shutil.copytree(tests, _TESTS)
        settings["run.tests"] = [*_listed(settings.get("run.tests")), _TESTS]
    for number, log in enumerate(map(Path, logs), 1):
        link = Path(f"{number}-{log.name}" if os.path.lexists(log.name) else log.name)
        link.symlink_to(log)
        settings["run.logs"] = [*_listed(settings.get("run.logs")), str(link)]
    return evolve(pipeline, settings=settings)


def _listed(setting: str | list[str] | None) -> list[str]:
    return [setting] if isinstance(setting, str) else setting or []


def audit(order: "Order", pipeline: Pipeline) -> None:
    logs = pipeline.settings["run.logs"]
    pipeline.audit(logs, order.folder, source=order.source, overwrite=True)


def study(order: "Order", pipeline: Pipeline, scratch: Path) -> None:
    assert order.source is not None
    out = scratch / "fixes"
    with ExitStack() as stack:

        def progress(step: str, done: int, total: int) -> None:
            # No earlier, since a model may have to be downloaded.
            if step == "fixes":
                stack.enter_context(writing_only_within(scratch))
            if pipeline.progress:
                pipeline.progress(step, done, total)

        report = evolve(pipeline, progress=progress).intents(order.source, out)
    if report.suggestions:
        pack_fixes(out, report.written)
    Run(order.folder).write(STUDY, json.dumps(asdict(evolve(report, written=""))))


def pack_fixes(out: Path, note: str) -> None:
    out.mkdir(exist_ok=True)
    note = "\n".join(map(plain, note.replace(f"{out}{os.sep}", "").splitlines()))
    (out / "README.txt").write_text(note + "\n", encoding="utf-8", errors="replace")
    shutil.make_archive(str(out), "zip", out)


@contextmanager
def writing_only_within(folder: Path) -> Iterator[None]:
    """A parser names the files of its fixes after words in the export, which a user uploaded."""
    sys.dont_write_bytecode, is_on = True, True

    def check(event: str, args: tuple[Any, ...]) -> None:
        writes = event == "os.mkdir" or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
        if is_on and writes and not isinstance(args[0], int):
            path = Path(os.fsdecode(args[0])).resolve()
            if not path.is_relative_to(folder) and path != Path(os.devnull):
                raise BotsimError(
                    f"A name in the export would put the fix {path.name!r} outside its folder. "
                    "Remove the slashes and dots from that name."
                )

    sys.addaudithook(check)
    try:
        yield
    finally:
        is_on = False


def explore(order: "Order", pipeline: Pipeline) -> None:
    run, options = Run(order.folder), order.options
    (run.folder / EXPLORED).unlink(missing_ok=True)
    found = core.explore_bot(
        pipeline,
        learnt_folder(run.folder, options["name"]),
        options["say"],
        budget=options["budget"],
        language=options["language"],
        resume=True,
    )
    keys = ("messages", "conversations", "problem")
    run.write(EXPLORED, json.dumps({key: getattr(found, key) for key in keys}))


def learnt_folder(folder: Path, name: str) -> Path:
    """A learnt design is named after its folder."""
    return folder / "learnt" / name


def mailbox(number: int) -> str:
    """Return the file in which the server leaves a chat's message for the turn `number`."""
    return f"message-{number}.txt"


def chat(order: "Order", pipeline: Pipeline) -> None:
    assert order.source is not None
    run, turns = Run(order.folder), list[dict[str, Any]]()

    def hear() -> str | None:
        letter = run.folder / mailbox(len(turns))
        deadline = time.monotonic() + CHAT_IDLE_MINUTES * 60
        while not letter.exists():
            if time.monotonic() > deadline:
                return None
            time.sleep(0.05)
        text = letter.read_text("utf-8")
        # It may hold a password. The file itself stays, to show that the turn is taken.
        letter.write_text("")
        return text

    with pipeline.chat(order.against or order.source) as own:

        def tell(turn: PlayedTurn) -> None:
            reply, trace = turn.reply, turn.reply.trace
            turns.append(
                {
                    "said": turn.said and core.without_credentials(turn.said),
                    "messages": list(map(core.without_credentials, reply.messages)),
                    "buttons": list(reply.buttons),
                    "intent": trace and trace.intent,
                    "node": trace and trace.node,
                    "halt": reply.halt and (reply.halt.detail or reply.halt.cause),
                    "ended": reply.ended,
                }
            )
            data = {"language": own.language, "languages": own.languages, "turns": turns}
            run.write(CHAT, json.dumps(data))

        try:
            own.talk(hear, tell)
        except core.TransportError as error:
            raise BotsimError(f"The bot did not answer: {error}.") from None


def read_tests(order: "Order", pipeline: Pipeline) -> dict[str, Any]:
    """Return what each file in use holds. A fault in one of the files `changed` is raised.

    The option `added` first adds a test to that one file.
    """
    changed = order.options["changed"]
    if added := order.options["added"]:
        assert order.tests is not None
        # The other files may not fit, and are not needed for this.
        alone = evolve(pipeline, settings={**pipeline.settings, "run.tests": []})
        _add_test(alone, order.source, added, saved := Path(_TESTS, changed[0]))
        shutil.copyfile(saved, Path(order.tests, changed[0]))
    root, contents = Path(_TESTS).resolve(), dict[str, Any]()
    while True:
        try:
            found = pipeline.read_tests(order.source)
            break
        except BotsimError as error:
            # A file that a newer export has outdated must not keep the others from being mended.
            names = (p.relative_to(root).as_posix() for p in root.rglob("*") if p.is_file())
            named = [name for name in names if f"{_TESTS}/{name}" in error.problem]
            if not named and error.setting == "run.tests":
                return contents
            if not named or any(name in changed for name in named):
                raise
            contents[named[0]] = {
                "cases": [],
                "problem": explain(error).replace(f"{root.parent}/", ""),
            }
            (root / named[0]).unlink()
    if len(found.cases) > _MOST_CASES:
        raise BotsimError(f"A bot may have {_MOST_CASES:,} rules and tests, and this makes more.")
    for file in found.files:
        if file.is_relative_to(root):
            contents[file.relative_to(root).as_posix()] = {"cases": [], "problem": ""}
    for case in found.cases:
        name = case.where.removeprefix(f"{_TESTS}/").rpartition(":")[0]
        if name not in contents:
            name = next((own for own in contents if f"{_TESTS}/{own}" in case.where), "")
        if name:
            keys = ("id", "name", "where", "reason", "digest")
            contents[name]["cases"].append({key: getattr(case, key) for key in keys})
    return contents


def _add_test(pipeline: Pipeline, source: str | None, added: dict[str, Any], path: Path) -> None:
    """It is made of a `finding` in a run's `folder`, or of a chat's `turns`."""
    if "finding" in added:
        pipeline.save_finding(added["folder"], added["finding"], path)
        return
    assert source is not None
    turns = [
        PlayedTurn(
            line=0, said=t["said"], reply=BotTurn(messages=t["messages"], buttons=t["buttons"])
        )
        for t in added["turns"]
    ]
    with pipeline.chat(source) as chat:
        chat.save(path, turns)
