"""Finding the starters that do not get their own entry's reply, and why."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from botsim_clara.commands import ANALYSIS, QUIT, RELOAD
from botsim_clara.parser.entries import GENERAL, Entry, Slip, Starter, heard, wording
from botsim_clara.parser.lint.findings import at_entry
from botsim_clara.parser.matching import Matcher, Pick, allowed_edits, edits_to
from botsim_clara.parser.scenes import START, Scene, Scenes
from botsim_core import Finding, quote

# How a starter that gets the wrong reply can look to the judge.
_SYMPTOMS = ("intent_missed", "intent_confused", "wrong_route", "wrong_message")
_RESERVED = {
    RELOAD: "Clara takes it as the command to read its files again",
    ANALYSIS: "Clara takes it as the command to answer everyone from its diagnostics only",
}


class StarterChecks:
    """Says each starter to a model of Clara's matching, wherever it is meant to be answered."""

    def __init__(self, scenes: Scenes, matcher: Matcher) -> None:
        self.bot, self.scenes, self.matcher = scenes.bot, scenes, matcher

    def findings(self) -> Iterator[Finding]:
        found: dict[tuple[Entry, str], Finding] = {}
        tried: set[Entry] = set()
        for scene, entry, starter in self._cases():
            tried.add(entry)
            known = found.get((entry, starter.said))
            is_open = known is None or known.severity == "warning"
            if is_open and (finding := self._check(scene, entry, starter)):
                found[entry, starter.said] = finding
        yield from (finding for (entry, _), finding in found.items() if entry.lost is None)
        failing = {entry for entry, _ in found}
        for entry in self.bot.entries:
            above = self.bot.by_id.get(entry.parent or "")
            is_root = entry.lost is not None and not (above and above.lost is entry.lost)
            if entry.lost and is_root and (entry in failing or entry not in tried):
                yield _lost(entry, entry.lost)
            for starter in entry.starters:
                if starter.lost and not starter.said:
                    yield _never(entry, starter.held, starter.lost)

    def _cases(self) -> Iterator[tuple[Scene, Entry, Starter]]:
        """An entry for any time is tried again where a live context could draw its starter away."""
        swayed: dict[str, list[tuple[Entry, Starter]]] = defaultdict(list)
        for entry in self.scenes.anywhere:
            for starter in entry.phrases if entry.kind != "feeling" else ():
                yield START, entry, starter
                near = {candidate.entry for candidate in self.matcher.candidates(starter.said)}
                for name in {t.name for e in near for r in e.replies for t in r.tags} - {GENERAL}:
                    swayed[name].append((entry, starter))
        for scene in self.scenes.reached:
            yield from ((scene, e, s) for e in self.scenes.own(scene) for s in e.phrases)
            for name in sorted(scene.live):
                yield from ((scene, entry, starter) for entry, starter in swayed.get(name, ()))

    def _check(self, scene: Scene, entry: Entry, starter: Starter) -> Finding | None:
        """Only at the start are the variables known. Elsewhere it must fail with any of them."""
        if why := _RESERVED.get(starter.said.lower()):
            return _never(entry, starter.said, Slip(why=why, fix="Choose other words for it."))
        offer, first = self.scenes.offer(scene, entry), None
        for variables in self.bot.settings:
            due = {wording(reply.text) for reply in offer.due(variables)}
            if not due:
                continue
            picks = self.matcher.picks(starter.said, scene.live, variables)
            wrong = [p for p in picks if p.reply is None or wording(p.reply.text) not in due]
            if picks and not wrong:
                return _stops_the_bot(entry, starter) if scene == START else None
            first = first or (next(iter(wrong), None), variables)
            if scene == START and variables is self.bot.settings[0]:
                break
        return self._blame(scene, entry, starter, *first) if first else None

    def _blame(
        self,
        scene: Scene,
        entry: Entry,
        starter: Starter,
        pick: Pick | None,
        variables: Mapping[str, Any],
    ) -> Finding | None:
        said = starter.said
        if lost := entry.lost or starter.lost:
            return _never(entry, said, lost)
        edits = edits_to(entry, said)
        if pick is None or edits > allowed_edits(said):
            return _never(entry, said, _too_far(starter))
        other = pick.candidate.entry
        if other is entry and pick.weightless:
            return None
        way = self.scenes.reached[scene]
        lead = f"After {quote(way.phrases[0].said)}, the starter" if way else "The starter"
        rival = f"{quote(pick.candidate.held.strip())} in {_file(other)}"
        cause = "wrong_route" if entry.parent or other is entry else "intent_confused"
        if pick.reply is None:
            cause, (problem, fix) = "intent_missed", _blocked(pick, rival, variables)
        else:
            reply = quote(pick.reply.text, 80)
            if other is entry:
                problem, fix = _out_of_context(reply)
            else:
                nearer = edits < pick.candidate.edits
                problem = f"is shadowed by {rival}, whose reply it gets: {reply}"
                why, fix = _shadowed(entry, starter, other, held_by_context=nearer)
                problem = f"{problem}. {why}"
        message = f"{lead} {quote(said)} {problem}."
        return at_entry(entry, cause, message, fix, **_about(entry, said))


def _about(entry: Entry, said: str) -> dict[str, Any]:
    """Where an entry has one starter, the misses of its paraphrases have the same root."""
    alone = [starter.said for starter in entry.phrases] == [said]
    return {"subject": "" if alone else said, "explains": _SYMPTOMS}


def _file(entry: Entry) -> str:
    if entry.kind == "feeling":
        return "the entry that Clara makes for a feeling of feelings.json"
    return f"{entry.place.file}:{entry.place.line}" if entry.place.line else entry.place.file


def _never(entry: Entry, said: str, slip: Slip) -> Finding:
    message = f"The starter {quote(said)} can never match: {slip.why}."
    return at_entry(entry, "intent_missed", message, slip.fix, **_about(entry, said))


def _lost(entry: Entry, slip: Slip) -> Finding:
    starters = ", ".join(quote(starter.said) for starter in entry.phrases[:5])
    noun = {0: "This node", 1: "The starter "}.get(len(entry.phrases), "The starters ")
    message = f"{noun}{starters} can never match: {slip.why}."
    return at_entry(entry, "intent_missed", message, slip.fix, explains=_SYMPTOMS)


def _too_far(starter: Starter) -> Slip:
    plain, limit = heard(starter.said), allowed_edits(starter.said)
    if limit < 0:
        return Slip(
            why="Clara matches no message of fewer than two characters, end marks aside",
            fix="Use a longer starter.",
        )
    source = f" in {starter.member.place.file}" if starter.member else ""
    edits = {0: "no edit", 1: "only 1 edit"}.get(limit, f"only {limit} edits")
    spacing = ""
    if starter.held != starter.held.strip():
        spacing = ", with no space around it"
    elif starter.held != starter.said:
        spacing = ", after one space that follows the Q:"
    return Slip(
        why=f"Clara turns the message into {quote(plain)}, compares that with the starter as it "
        f'is written, "{starter.held}", and allows {edits} at this length',
        fix=f"Write it{source} as {quote(plain)}{spacing}: lower case, and no . ! or ? at its end.",
    )


def _blocked(pick: Pick, rival: str, variables: Mapping[str, Any]) -> tuple[str, str]:
    if pick.weightless:
        problem = f"kills Clara's brain: it is near {rival}, whose replies all have the weight 0"
        return problem, "Give a reply of that entry a weight above 0."
    other = pick.candidate.entry
    lacks = "context" if any(r.qualifies(variables) for r in other.replies) else "qualifier"
    return (
        f"gets no reply: it is near {rival}, which has no reply whose {lacks} fits, and Clara "
        "then gives up the whole turn",
        f"Add a last reply with no {lacks} to that entry, join the two entries, or reword one "
        "starter so that they are less alike.",
    )


def _out_of_context(reply: str) -> tuple[str, str]:
    return (
        f"can get the reply {reply}, which is meant for another context. Clara sends the first "
        "reply that names a live context, and does not check the reply after one that it drops",
        "Put each reply that requires a context before those that start it, and follow it with "
        "a reply that needs no context.",
    )


def _shadowed(
    entry: Entry, starter: Starter, other: Entry, *, held_by_context: bool
) -> tuple[str, str]:
    if held_by_context:
        return (
            "That entry is near enough, is loaded first and has a live context, so it wins",
            "Reword one of the two so that they are less alike, or have Clara load this one first.",
        )
    if entry.kind == "story":
        return (
            "Clara does not keep its place in a story: the nearest starter of all wins, and of "
            "equal ones the first",
            f"Give this node a starter that no other has in place of {quote(starter.said)}, in "
            "lower case, and offer that in the reply before it.",
        )
    plain = heard(starter.said)
    if other.kind == "feeling":
        return (
            "The nearest starter wins, and each capital or end mark counts as an edit",
            f"Write it as {quote(plain)}, or delete the entry and keep Clara's own.",
        )
    fix = "Reword or delete one of the two, or join their replies in one entry."
    if plain != starter.held:
        fix += f" Write starters as Clara hears them: {quote(plain)}."
    return "The nearest starter wins, and of equal ones the first that is loaded", fix


def _stops_the_bot(entry: Entry, starter: Starter) -> Finding | None:
    if starter.said.lower() == QUIT:
        return at_entry(
            entry,
            "reserved_input",
            f"The starter {quote(starter.said)} is also the command that stops Clara's brain. A "
            "server then answers nobody until it is started again.",
            "If this bot is served to several users, keep that word from reaching Clara.",
            error=False,
            subject=starter.said,
        )
    return None
