"""Faults in an entity type's entries."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from botsim_core import Finding, Place, listing, name_hint, normalise, quote
from botsim_dialogflow.shared.entity_types import MENTION, EntityType
from botsim_dialogflow.shared.lint.findings import Site, over_limit
from botsim_dialogflow.shared.lint.names import folded

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_LIKE_A_PATTERN = re.compile(r"\\[dws]|\[\^?(?:\w-\w)+[^\]]*\]|[\])]\{\d+(?:,\d*)?\}")
# Look-arounds and back-references, after any escaped characters.
_NOT_IN_RE2 = re.compile(r"(?<!\\)(?:\\\\)*(\(\?<?[=!]|\\[1-9])")
_IN_SLASHES = re.compile(r"/.+/[gimsu]*")
# Where at least this share of the entries repeat their value as a synonym, that is the habit.
_HABIT = 0.75


def entity_faults(
    kinds: Mapping[str, EntityType], used: Collection[str], has_webhook: bool
) -> Iterator[Finding]:
    """`used` are the types that parameters take. The entries of any other harm no user.

    A webhook may give an empty type its entries.
    """
    wordings = (w for k in kinds.values() for e in k.entities for w in (e.value, *e.synonyms))
    mentioned = {mention[1] for wording in wordings for mention in MENTION.finditer(wording)}
    for name, kind in kinds.items():
        site = Site(Place(file=kind.file, element=f"entity type {name}"), f"entity:{name}")
        owner = f"The entity type {quote(name)}"
        yield from over_limit(site, owner, "entries", len(kind.entities), 30_000)
        for entry in kind.entities:
            of_entry = f"The entry {quote(entry.value)}"
            yield from over_limit(site, of_entry, "synonyms", len(entry.synonyms), 200)
        if not name.startswith("sys.") and not _NAME.fullmatch(name):
            message = f"{owner} has a name that Dialogflow does not allow."
            fix = "Begin it with a letter, and use only A-Z, digits, hyphens and underscores."
            yield site.finding("import_refused", message, fix, name)
        if f"@{name}" not in used and name not in mentioned:
            continue
        if not (kind.entities or has_webhook or name.startswith("sys.")):
            message = f"{owner} has no entry in this language, so no words can give its value."
            fix = "Add its entries, unless the caller sends them with each session."
            yield site.finding("bad_entity", message, fix)
        elif kind.kind == "KIND_REGEXP":
            yield from _of_patterns(site, kind)
        else:
            yield from _of_wordings(site, kind, kinds)
            yield from _shared_synonyms(site, kind)
            yield from _values_not_said(site, kind)


def _of_patterns(site: Site, kind: EntityType) -> Iterator[Finding]:
    for pattern in (entry.value for entry in kind.entities):
        if found := _NOT_IN_RE2.search(pattern):
            yield site.finding(
                "bad_entity",
                f"The pattern {quote(pattern)} uses {found[1]}, which Dialogflow's regular "
                "expressions (RE2) do not have.",
                "Write it with no look-around and no back-reference.",
                pattern,
                error=True,
            )
        elif _IN_SLASHES.fullmatch(pattern):
            message = f"The pattern {quote(pattern)} matches only where users type its slashes."
            yield site.finding("bad_entity", message, "Remove the slashes around it.", pattern)


def _of_wordings(site: Site, kind: EntityType, kinds: Collection[str]) -> Iterator[Finding]:
    for wording in (w for entry in kind.entities for w in entry.synonyms or (entry.value,)):
        if _LIKE_A_PATTERN.search(wording):
            yield site.finding(
                "bad_entity",
                f"The entry {quote(wording)} looks like a regular expression, but "
                f"{quote(kind.display_name)} is no regexp entity, so it matches only as written.",
                "Turn on the option for regexp entities.",
                wording,
            )
        for name in (mention[1] for mention in MENTION.finditer(wording) if mention[2]):
            if name not in kinds and not name.startswith("sys."):
                message = f"An entry names the entity type {quote(name)}, which does not exist."
                hint = name_hint(name, kinds)
                yield site.finding("dangling_reference", message, hint, name, error=True)


def _shared_synonyms(site: Site, kind: EntityType) -> Iterator[Finding]:
    values: dict[str, dict[str, str]] = defaultdict(dict)
    for entry in kind.entities:
        for synonym in filter(None, map(normalise, entry.synonyms)):
            values[synonym].setdefault(folded(entry.value) or entry.value, entry.value)
    shared = {synonym: [*own.values()] for synonym, own in values.items() if len(own) > 1}
    if shared:
        synonym, *others = shared
        more = f" These have several values too: {listing(others)}." if others else ""
        yield site.finding(
            "shared_synonym",
            f"The synonym {quote(synonym)} stands for each of {listing(shared[synonym])}, so "
            f"users who say it may get the wrong one.{more}",
            "Keep each synonym under one value.",
            synonym,
        )


def _values_not_said(site: Site, kind: EntityType) -> Iterator[Finding]:
    """Dialogflow matches an entry's synonyms, and not its value. A value may well be a code."""
    said = {folded(synonym) for entry in kind.entities for synonym in entry.synonyms}
    entries = [entry for entry in kind.entities if entry.synonyms]
    lacking = [entry for entry in entries if folded(entry.value) not in said]
    if len(lacking) > min(3, (1 - _HABIT) * len(entries)):
        return
    for entry in lacking:
        is_words = re.fullmatch(r"[^\W\d_]{3,}(?:[ '][^\W\d_]+)*", entry.value)
        if is_words and not re.search("[a-z][A-Z]", entry.value):
            yield site.finding(
                "value_not_a_synonym",
                f"The value {quote(entry.value)} has only the synonyms {listing(entry.synonyms)}, "
                "so users who say the value itself are not understood.",
                "Add the value to its synonyms, as the other entries do, or correct it.",
                entry.value,
            )
