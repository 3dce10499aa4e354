"""How much of a bot `botsim explore` learns from text alone, and how good a test its design is.

    BOTSIM_CORPUS=... [BUDGET=N] python tests/benchmarks/explore.py OUT MUTANTS [BOT...]

Each bot stands behind a client that passes on what an endpoint would: messages, buttons and the end
of the conversation. Each webhook always gives one reply: the one that the planner mocks most often.
The trace is read only here, to count the nodes.
"""

import os
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median
from unittest.mock import patch

from attrs import evolve

import botsim_flowbot
from botsim_core import BotsimError, BotTurn, Kind, Pipeline, Traits, normalise
from botsim_core.api.executor import Log
from botsim_core.explore import exploration
from botsim_core.generate.ontology import build_ontology
from botsim_core.generate.plans import Planner
from botsim_core.pipeline.api import configured, stages_of
from botsim_core.pipeline.parsing import open_export
from botsim_core.plugins.registry import Registry
from botsim_core.text.seeds import seeded
from botsim_core.tools.mutation import _copy

CORPUS = Path(os.environ["BOTSIM_CORPUS"])
BOTS = {"travel": Path(botsim_flowbot.__file__).parent / "demo" / "travel-sound.yaml"}
BOTS |= {
    n: CORPUS / "cx" / n for n in "financial flight-multilang graffiti telco travel-mit".split()
}
BOTS |= {"clara-bot": CORPUS / "clara" / "clara-bot", "stories": CORPUS / "clara" / "pip-stories"}
# Exploring has the seed 0, so these runs draw other values, and the bot other wordings.
SEEDS = (101, 102)
BUDGET = int(os.environ.get("BUDGET", exploration.BUDGET))
COLUMNS = (
    "Bot,Openings,Nodes found,Messages,Errors found,Episodes,Unjudged,False errors,Mutants,"
    "Killed,Killed or unjudged,Seconds"
)


class Endpoint:
    def __init__(self, client, mocks, nodes, texts):
        self.client, self.mocks, self.nodes, self.texts = client, mocks, nodes, texts
        own = client.traits
        self.traits = Traits(greets=own.greets, concurrency=own.concurrency, max_text=own.max_text)

    async def open(self, session):
        return Talk(self, await self.client.open(evolve(session, mocks=self.mocks)))

    async def close(self):
        await self.client.close()

    def shown(self, turn):
        if turn.trace:
            self.nodes.update([turn.trace.node, *(turn.trace.passed or ())])
        self.texts.update(turn.messages)
        return BotTurn(
            messages=turn.messages, buttons=turn.buttons, ended=turn.ended, cards=turn.cards
        )


class Talk:
    def __init__(self, endpoint, conversation):
        self.endpoint, self.conversation, self.close = endpoint, conversation, conversation.close

    async def start(self):
        return self.endpoint.shown(await self.conversation.start())

    async def send(self, text):
        return self.endpoint.shown(await self.conversation.send(text))


def pipeline(seed=0):
    settings = {"client.target": "behind:endpoint", "run.seed": seed, "report.formats": []}
    return Pipeline(settings=settings)


def openings(export):
    """Return the first phrase of each intent that the bot takes at its start."""
    index = export.index
    intents = (
        index.intents.get(n) for n in index.intents_at(index.nodes[index.design.start], None)
    )
    return [intent.utterances[0].text for intent in intents if intent and intent.utterances]


def usual_mocks(planner):
    replies, counts = {}, Counter()
    for number, plan in enumerate(planner.plans()):
        for call, (mock, *_) in planner.goal(plan, "", seeded(number)).mocks.items():
            if mock.error is None:
                replies[call, repr(mock)] = mock
                counts[call, repr(mock)] += 1
    return {key[0]: [replies[key]] for key, _ in reversed(counts.most_common())}


def found_nodes(planner, traced, texts):
    """Clara has no trace, so there a node is found once a reply that leads to it was heard."""
    index, best = planner.index, planner.search.best
    reachable = [n for n in index.design.nodes if not n.implicit and n.element in best]
    if not traced:
        heard = {
            message.owner
            for message in index.messages.values()
            if any(
                t.capture(normalise(text)) is not None for t in message.templates for text in texts
            )
        }
        traced = {t.target for t in index.design.transitions if t.element in heard}
        traced |= set(Kind.NODE.names(heard))
    traced = {*traced, index.design.start}
    missed = [n.id for n in reachable if traced.isdisjoint((n.id, n.traced_as or n.id))]
    print(f"  not found: {', '.join(missed)}", file=sys.stderr)
    return len(reachable) - len(missed), len(reachable)


def fates(export, run, size):
    """Play the learnt design's goals on mutants. Only an episode that newly fails kills."""
    mutants = [m for m in export.parser.mutants(export.path) if not (m.phrases or m.equivalent)]
    result = Counter()
    with stages_of(pipeline(SEEDS[-1]), run).simulator() as simulator:
        before = {episode.id: episode for episode in run.episodes()}
        goals = [g for g in run.goals() if before[g.id].outcome != "failed" and not g.company]
        for mutant in seeded(11, "mutants").sample(mutants, min(size, len(mutants))):
            with _copy(export.path) as path:
                mutant.plant(path)
                try:
                    other = simulator.against(path)
                except BotsimError:
                    continue
                changed = set()

                def record(episode, changed=changed):
                    if episode.outcome != before[episode.id].outcome:
                        changed.add(episode.outcome)

                other.run((goal for goal in goals if "failed" not in changed), Log(record=record))
            fate = next((o for o in ("failed", "inconclusive") if o in changed), "survived")
            result[fate] += 1
            print(f"  {fate}: {mutant.operator}, {mutant.description}"[:200], file=sys.stderr)
    return result


def measure(source, out, size):
    began, nodes, texts = time.process_time(), set(), set()
    with open_export(source, *configured(Pipeline())) as export:
        planner = Planner(export.graph, build_ontology(export.index, 0), export.settings.goals)
        build, mocks = Registry.build, usual_mocks(planner)

        def behind(registry, kind, name, options, context):
            if kind != "client":
                return build(registry, kind, name, options, context)
            is_mutant = context.source and "botsim-mutant-" in str(context.source)
            context = evolve(context, source=context.source if is_mutant else export.path)
            client = build(registry, kind, export.platform.client, {}, context)
            return Endpoint(client, mocks, nodes, texts)

        with patch.object(Registry, "build", behind):
            said, language = openings(export), export.design.language
            learnt = exploration.explore_bot(
                pipeline(), out, said, budget=BUDGET, language=language, overwrite=True
            )
            # A node counts only if a run of the learnt design passes it.
            nodes.clear()
            texts.clear()
            episodes, errors = Counter(), {}
            for seed in SEEDS:
                run, summary = pipeline(seed).run(out / "design.json", out / "run", overwrite=True)
                episodes.update(summary.episodes)
                errors |= {f.id: f for f in summary.findings if f.severity == "error"}
            found, reachable = found_nodes(planner, set(nodes), texts)
            fate = fates(export, run, size) if size else Counter()
    true = [finding for finding in learnt.findings if finding.severity == "error"]
    false = [f for f in errors.values() if f.cause not in {own.cause for own in true}]
    for label, findings in (("found", true), ("FALSE", false)):
        for finding in findings:
            print(
                f"  {label}: {finding.cause}, {finding.where}: {finding.message}", file=sys.stderr
            )
    tried, seen = fate.total(), fate["failed"] + fate["inconclusive"]
    cells = (
        *(
            len(said),
            f"{found} of {reachable}, {found / reachable:.0%}",
            f"{learnt.messages}{', tentative' * learnt.design.tentative}",
        ),
        *(len(true), episodes["total"], episodes["inconclusive"], len(false)),
        *(tried, fate["failed"], seen, round(time.process_time() - began)),
    )
    return found / reachable, fate, cells


def main(out, size, *names):
    print("|", COLUMNS.replace(",", " | "), "|\n" + "|---" * 12 + "|")
    shares, fates = [], Counter()
    for name in names or BOTS:
        source = BOTS.get(name, CORPUS / name)
        share, fate, cells = measure(source, Path(out) / source.stem, int(size))
        shares.append(share)
        fates += fate
        print("|", " | ".join(map(str, (name, *cells))), "|", flush=True)
    print(f"Median share of nodes: {median(shares):.0%}. Mutants: {dict(fates)}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
