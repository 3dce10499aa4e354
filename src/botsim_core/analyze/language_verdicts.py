"""The verdict of a language that could not be tested, and that of several languages together."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from botsim_core.analyze.gates import finding_gates, verdict_of
from botsim_core.api.finding import Finding, is_open_error
from botsim_core.api.manifest import Manifest
from botsim_core.api.settings import Gates
from botsim_core.api.summary import Gate, NextInput, State, Verdict
from botsim_core.lint.translations import WHOLE_LANGUAGE
from botsim_core.text.language_codes import joined, root_of
from botsim_core.text.words import counted, quote

_GATE = "languages"
_STATES: tuple[State, ...] = ("fails", "unknown", "holds")
_HOW_TO_TELL = {
    "http": "Put {language} into client.url, client.headers or client.body",
    "python": "Give the function of client.target a parameter named language",
}


def language_verdict(
    verdict: Verdict, code: str, manifest: Manifest, gates: Gates, findings: Sequence[Finding]
) -> Verdict:
    """Return the verdict on one of several languages. One that was hardly tested cannot pass."""
    own = manifest.languages[code]
    folded = any(f.element == WHOLE_LANGUAGE and f.accepted is None for f in findings)
    translate = (
        f"Translate the bot into {quote(code)}, or name the languages to test with --language."
    )
    if own.not_told:
        how = _HOW_TO_TELL.get(manifest.client, "Use a client that passes the language on")
        why = (
            f"Nothing was played, as the client {quote(manifest.client)} cannot tell the bot a "
            "language."
        )
        step = f"{how}, or name the languages to test with --language."
    elif own.not_planned:
        why, step = own.not_planned, translate
    elif not own.goals and own.left_out:
        why, step = (
            "No conversation was played.",
            "Run without --episodes, or with a higher number.",
        )
    elif not own.goals:
        why, step = "The run has no planned conversations.", "Plan them with `botsim goals`."
    elif folded:
        gate = Gate(name=_GATE, state="unknown", message="Most of the bot is not translated.")
        return verdict_of((*verdict.gates, gate), NextInput(text=translate), verdict.not_tested)
    else:
        given = verdict.next_input and _addressed(verdict.next_input, code, manifest)
        return verdict_of(verdict.gates, given, verdict.not_tested)
    gate = Gate(name=_GATE, state="unknown", message=why)
    return verdict_of((*finding_gates(gates, findings), gate), NextInput(text=step), ())


def _addressed(given: NextInput, code: str, manifest: Manifest) -> NextInput:
    """Values at the overlay's top level would be taken for those of the default language."""
    data = tomllib.loads(given.lines)
    if root_of(code) == root_of(manifest.default_language) or "values" not in data:
        return given
    import tomlkit

    data["languages"] = {code: {"values": data.pop("values")}}
    return evolve(given, lines=tomlkit.dumps(data).strip())


def run_verdict(
    verdicts: Mapping[str, Verdict],
    findings: Sequence[Finding],
    manifest: Manifest,
    others: Sequence[str],
) -> Verdict:
    """Return the worst of the languages' verdicts. `others` are those that the run lacks."""
    by_name: dict[str, dict[str, Gate]] = defaultdict(dict)
    for code, verdict in verdicts.items():
        for gate in verdict.gates:
            by_name[gate.name][code] = gate
    gates = [_worst(own, findings) for own in by_name.values()]
    steps = {code: v.next_input for code, v in verdicts.items() if v.next_input}
    given = max(steps.values(), key=lambda step: step.opens, default=None)
    if given:
        codes = [code for code, step in steps.items() if step.text == given.text]
        given = evolve(given, text=_in(codes, given.text))
    not_tested = list(_not_tested(verdicts, manifest, others))
    if unread := manifest.unread_languages:
        message = f"BotSIM cannot read the bot's translation into {joined(unread)}."
        gates.append(Gate(name="translations", state="unknown", message=message))
        step = (
            f"Test only {manifest.default_language}, with --language {manifest.default_language}."
        )
        given = given or NextInput(text=step)
    return verdict_of(gates, given, not_tested)


def _in(codes: Sequence[str], sentence: str) -> str:
    return f"In {joined(codes)}: {sentence}"


def _worst(gates: Mapping[str, Gate], findings: Sequence[Finding]) -> Gate:
    worst = min(gates.values(), key=lambda gate: _STATES.index(gate.state))
    alike: dict[str, list[str]] = defaultdict(list)
    for code, gate in gates.items():
        if gate.state == worst.state:
            alike[gate.message].append(code)
    if worst.name == "errors":
        # The languages' own counts would add up to more than there are.
        count = sum(is_open_error(f) for f in findings)
        codes = [code for code, gate in gates.items() if gate.state == worst.state]
        return evolve(worst, message=f"{counted(count, 'error')}, in {joined(codes)}.")
    return evolve(worst, message=" ".join(_in(codes, text) for text, codes in alike.items()))


def _not_tested(
    verdicts: Mapping[str, Verdict], manifest: Manifest, others: Sequence[str]
) -> Iterator[str]:
    idle = [code for code, own in manifest.languages.items() if not own.goals]
    if absent := [*idle, *others]:
        yield f"the language{'s' * (len(absent) > 1)} {joined(absent)}"
    holders: dict[str, list[str]] = defaultdict(list)
    for code, verdict in verdicts.items():
        for item in verdict.not_tested:
            holders[item].append(code)
    for item, codes in holders.items():
        yield f"in {joined(codes)}, {item}"
