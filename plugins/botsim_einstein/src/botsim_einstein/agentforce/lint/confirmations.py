"""Actions that change data without the confirmation that their siblings ask for."""

import re
from collections.abc import Iterator

from botsim_core import Finding, Kind, listing, quote, slots_read
from botsim_einstein.agentforce.agent import Choice, Function, Run, Topic
from botsim_einstein.agentforce.ids import Ids
from botsim_einstein.agentforce.reach import Reach

_WRITES = frozenset(
    """activate add apply approve assign book buy cancel change charge close create deactivate
    delete disable edit enrol enroll freeze grant insert issue modify pay place purchase redeem
    refund register reject remove renew replace reschedule reserve reset revoke save schedule send
    submit subscribe suspend terminate transfer unsubscribe update upgrade upsert withdraw
    write block deposit move unblock unlock wire""".split()
)
_READS = frozenset(
    """answer calculate check compare estimate fetch find generate get identify list load log look
    lookup preview query read recommend retrieve search show summarize track validate verify
    view""".split()
)
# A code that is sent to check who the user is changes nothing that they would mind.
_HARMLESS = frozenset({"verification", "otp", "passcode", "log"})
_AGREEMENT = re.compile("confirm|consent|approv|agree", re.IGNORECASE)


def missing_confirmations(reach: Reach, ids: Ids) -> Iterator[Finding]:
    """Its siblings are the other actions of its topic, or most of those in the agent that write."""
    offered = [
        (topic, choice, topic.functions[run.function])
        for topic in map(reach.agent.topics.__getitem__, reach.entered)
        for choice in topic.choices
        if isinstance(run := choice.lead, Run) and run.function in topic.functions
    ]
    asking = [(topic, function) for topic, _, function in offered if function.confirms]
    silent = {
        ids.tool(topic, function.name): (topic, function)
        for topic, choice, function in offered
        if not function.confirms and _writes(function) and not _waits_for_agreement(choice)
    }
    everywhere = sorted({function.name for _, function in asking})
    is_custom = len(everywhere) >= 2 and len(everywhere) > len(silent)
    for tool, (topic, function) in silent.items():
        siblings = sorted({other.name for owner, other in asking if owner is topic})
        if siblings or is_custom:
            yield _finding(reach.agent.noun, topic, function, siblings or everywhere, tool)


def _finding(noun: str, topic: Topic, function: Function, asking: list[str], tool: str) -> Finding:
    does = "changes records" if function.writes else "seems by its name to change data"
    told = (
        f"The action {quote(function.name)} of the {noun} {quote(topic.name)} {does}, and runs "
        f"without the user's confirmation. {listing(asking)} "
        f"{'ask' if len(asking) > 1 else 'asks'} for one."
    )
    setting = "isConfirmationRequired" if noun == "topic" else "require_user_confirmation"
    fix = f"Switch on `{setting}` for it."
    return Finding.at(function.place, "missing_confirmation", told, fix, Kind.TOOL.of(tool))


def _waits_for_agreement(choice: Choice) -> bool:
    return any(map(_AGREEMENT.search, slots_read(choice.guard)))


def _writes(function: Function) -> bool:
    """Unless its flow proves it, the first verb of its name tells, or that of its description."""
    name = _words(function.name.rpartition("__")[2])
    if function.inputs is None and not function.target:
        # Whether a standard action asks is not in the project.
        return False
    if _HARMLESS.intersection(name):
        return False
    if function.writes is not None:
        return function.writes
    opening = [word.removesuffix("s") for word in _words(function.description)[:1]]
    verbs = [word for word in (*name, *opening) if word in _WRITES or word in _READS]
    # In `refund_status` and `order_cancel_policy` the verb is a noun.
    is_noun = name[-1:] and name[-1] in ("status", "history", "policy", "lookup", "search", "info")
    if is_noun and opening and opening[0] not in _WRITES:
        return False
    return bool(verbs) and verbs[0] in _WRITES


def _words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]
