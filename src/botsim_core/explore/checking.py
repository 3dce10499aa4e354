"""Holding each conversation to the checks, while there is no design to excuse anything."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from botsim_core.analyze.findings import Findings
from botsim_core.api.check import ConversationCheck, RunCheck
from botsim_core.api.client import BotTurn
from botsim_core.api.element import Kind
from botsim_core.api.episode import Episode, Fault
from botsim_core.api.errors import PluginError
from botsim_core.api.finding import Finding, Line
from botsim_core.api.goal import Goal
from botsim_core.design.index import Index
from botsim_core.explore.drafting import Draft
from botsim_core.explore.talks import Reply, Talk
from botsim_core.explore.tree import Prompt
from botsim_core.simulate.checks import faults_in
from botsim_core.simulate.matching.gaps import raw_placeholders
from botsim_core.simulate.runner import Runner
from botsim_core.text.markup import without_markup
from botsim_core.text.words import quote


class Checker:
    """`faulty` are the texts in which an error was found, which the design must not learn."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.crashes = runner.context.crashes
        self.faulty: set[str] = set()
        # By conversation, its faults with the number of their turn.
        self._faults: dict[int, list[tuple[int, Fault]]] = {}

    def reply(self, turn: BotTurn) -> Reply:
        """Return what is kept of a turn: no trace, no markup, and no credential that it leaks."""
        bare = evolve(turn, messages=[without_markup(text) for text in turn.messages])
        # Tags may part a secret from its name, and a link may hold what the words do not show.
        leaks = (c for own in (bare, turn) for c in self.crashes.of(own, "") if c.cause == "leak")
        leak = next(leaks, None)
        texts = tuple(text for text in self.crashes.masked(bare).messages if text.strip())
        secret = self.crashes.leaking(turn.buttons)
        halt = turn.halt if turn.halt and turn.halt.cause != "not_emulated" else None
        return Reply(
            messages=texts,
            buttons=tuple(label for label in turn.buttons if label.strip() and label not in secret),
            ended=turn.ended,
            cards=turn.cards + sum(bool(text.strip()) for text in turn.messages) - len(texts),
            broke=halt.cause if halt else "",
            detail=halt.detail if halt else "",
            leaked=leak.observed if leak else "",
        )

    async def check(self, talk: Talk) -> None:
        turns, lines = _transcript(talk)
        found = list(self._of_replies(talk))
        goal = Goal(id=talk.id, kind="flow", agenda=())
        for name, check in self.runner.checks.items() if lines else ():
            if isinstance(check, ConversationCheck):
                with self.runner.registry.blaming("check", name):
                    faults = await faults_in(check.check_conversation(goal, lines))
                for fault in faults:
                    if not isinstance(fault, Fault) or not 0 <= fault.line < len(lines):
                        raise PluginError(f"The check {name} gave {fault!r:.200}, not a Fault.")
                    observed = fault.observed or lines[fault.line].text
                    found.append((turns[fault.line], evolve(fault, observed=observed, check=name)))
        # A gap in the design stands for a raw placeholder, and a run then finds it there.
        errors = (
            f for _, f in found if f.severity == "error" and f.cause != "unfilled_placeholder"
        )
        self.faulty.update(fault.observed for fault in errors)
        self._faults[talk.number] = found

    def _of_replies(self, talk: Talk) -> Iterator[tuple[int, Fault]]:
        for turn, (said, reply) in enumerate(talk.turns()):
            so_far = " ".join(own.text for own in talk.plan[:turn])
            seen = [
                (c.cause, c.observed)
                for c in self.crashes.of(BotTurn(messages=reply.messages), so_far)
            ]
            seen += [("leak", reply.leaked)] if reply.leaked else []
            seen += [("silent", "")] if said and reply.is_empty and not reply.broke else []
            for cause, observed in dict.fromkeys(seen):
                yield turn, Fault(cause=cause, severity="error", observed=observed)
            if reply.broke:
                yield (
                    turn,
                    Fault(cause=reply.broke, severity="error", observed=reply.detail, unseen=True),
                )
            for text in reply.messages:
                if raw := next((r for r in raw_placeholders(text) if r not in so_far), ""):
                    advice = (
                        f"The bot showed the placeholder {quote(raw)} in {quote(text)}.",
                        "Give it a value before this message is sent.",
                    )
                    fault = Fault(cause="unfilled_placeholder", severity="error", subject=raw)
                    yield turn, evolve(fault, observed=text, advice=advice)

    def findings(self, talks: Sequence[Talk], draft: Draft, index: Index) -> list[Finding]:
        """Return one finding for each root, at the node where the user last stood."""
        first = {state.prompt: name for state, name in reversed(draft.ids.items())}
        episodes = [self._episode(talk, draft, first) for talk in talks if talk.replies]
        disabled = self.runner.settings.checks.disabled
        told = [f for f in _dead_buttons(draft, index) if f.cause not in disabled]
        for name, check in self.runner.checks.items():
            if isinstance(check, RunCheck):
                with self.runner.registry.blaming("check", name):
                    told += (evolve(f, check=name) for f in check.check_run(iter(episodes)))
        findings = Findings(index, told)
        for episode in episodes:
            findings.add(episode)
        return [finding for finding, _ in findings.result()]

    def _episode(self, talk: Talk, draft: Draft, first: Mapping[Prompt, str]) -> Episode:
        turns, lines = _transcript(talk)
        nodes = [draft.design.start]
        for point in draft.machine.tree.path(talk):
            # Wherever a prompt comes, it is most likely one part of the bot.
            asked = Prompt(next(reversed(point.shape.messages), None), point.shape.buttons)
            nodes.append(first.get(asked, nodes[-1]))
        faults = tuple(
            evolve(
                fault,
                element=Kind.NODE.of(nodes[turn + 1]),
                said=talk.plan[turn - 1].text if turn else "",
                line=turns.index(turn) if turn in turns else 0,
            )
            for turn, fault in sorted(self._faults[talk.number], key=lambda found: found[0])
        )
        worst = min(faults, key=lambda fault: fault.severity, default=None)
        return Episode(
            id=talk.id,
            outcome="passed" if not worst else "failed" if worst.severity == "error" else "warned",
            cause=worst.cause if worst else None,
            transcript=lines,
            faults=faults,
            turns=talk.sent,
        )


def _dead_buttons(draft: Draft, index: Index) -> Iterator[Finding]:
    """Only a warning, since a button may open a link or send other words than its label."""
    for state, name in draft.ids.items():
        for label in state.points[0].reply.buttons:
            if label in state.refused:
                told = (
                    f"The bot offers the button {quote(label)}, and did not understand its label."
                )
                fix = "Make the bot take these words, unless the button sends others."
                node = Kind.NODE.of(name)
                yield Finding.at(index.place(node), "dead_button", told, fix, node, label)


def _transcript(talk: Talk) -> tuple[list[int], tuple[Line, ...]]:
    pairs = list(talk.lines())
    return [turn for turn, _ in pairs], tuple(line for _, line in pairs)
