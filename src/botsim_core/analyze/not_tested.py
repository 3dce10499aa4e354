"""What a run did not try at all, which its verdict must say."""

from collections.abc import Iterator

from botsim_core.analyze.subagents import parts_left
from botsim_core.api.coverage import Coverage
from botsim_core.api.manifest import Manifest
from botsim_core.design.index import Index
from botsim_core.text.words import counted


def not_tested(
    index: Index, manifest: Manifest, coverage: Coverage, rows: int, unjudged: int
) -> Iterator[str]:
    if index.design.prompted and manifest.emulated:
        yield "how the bot's language model understands users, since BotSIM played its part"
    if unjudged:
        yield f"{counted(unjudged, 'conversation')} that could not be judged"
    yield from parts_left(index, coverage)
    routes, nouns = coverage.transitions, index.design.nouns
    if (left := (routes.reachable or 0) - routes.covered) > 0:
        yield (
            f"{left} of the {counted(routes.reachable or 0, nouns.transition)} that can be reached"
        )
    if manifest.left_out:
        yield f"{counted(manifest.left_out, 'conversation')} that --episodes left out"
    if rows:
        yield f"{counted(rows, 'row')} of --utterances that could not be played"
    count = len(index.design.warnings)
    if index.design.learnt:
        rest = f", and {counted(count, 'point')} that it left open" if count else ""
        yield f"whatever exploring did not find, as the design was learnt from the bot{rest}"
    elif count:
        yield f"{counted(count, 'part')} of the export that BotSIM cannot read"
    calls = set(index.calls)
    calls.update(index.subagents.tools if not manifest.emulated else ())
    if manifest.takes_mocks and (mocked := calls.difference(manifest.live_calls)):
        yield f"the real replies of {counted(len(mocked), nouns.call)}, which BotSIM mocked"
    if manifest.simulates_calls and calls:
        yield (
            f"the real work of {counted(len(calls), nouns.tool)}, which the platform only simulated"
        )
