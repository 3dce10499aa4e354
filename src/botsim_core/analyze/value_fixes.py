"""What to do about valid answers that a bot refused."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby

from rapidfuzz import fuzz, process

from botsim_core.analyze.evidence import Evidence
from botsim_core.analyze.suggestion import suggestion_for
from botsim_core.api.element import Kind
from botsim_core.api.summary import Suggestion
from botsim_core.design.entities import Vocabulary
from botsim_core.design.index import Index
from botsim_core.text.words import listing, normalise, quote

# A wording is a synonym of a value that it is this like, on a scale of 100.
_ALIKE = 75
_CLASSES = ("[0-9]", "[A-Z]", "[a-z]", r"[^\W\d_]")
# Values with more shapes than this have no pattern in common.
_SHAPES = 4


def value_fixes(index: Index, entity: str, roots: Iterable[Evidence]) -> Iterator[Suggestion]:
    """Sort the refused values of one entity by their remedy."""
    vocabulary = index.vocabulary(entity)
    promised: Counter[str] = Counter()
    worded: Counter[str] = Counter()
    unlisted: Counter[str] = Counter()
    for evidence in roots:
        for example, count in evidence.usable.items():
            value = example.value or example.said
            if normalise(value) not in normalise(example.said or value):
                # The user misspelt it on purpose.
                continue
            if not (normalise(value) in vocabulary.meanings or vocabulary.matches_whole(value)):
                unlisted[value] += count
            elif evidence.fault.doubt:
                worded[example.said] += count
            else:
                promised[value] += count

    suggestion = partial(suggestion_for, Kind.ENTITY.of(entity))
    named = index.names.entity(entity)
    if promised:
        text = f"Deploy {named} as the export has it: {_why(vocabulary, promised)}."
        yield suggestion("deploy", text, promised)
    if worded:
        text = f"Train the bot to find the value of {named} in answers like {listing(worded)}."
        yield suggestion("mend", text, worded)
    if not unlisted:
        return
    if vocabulary.entity.values and not (vocabulary.patterns and _have_digits(unlisted)):
        for (value, known), synonyms in _by_value(vocabulary, unlisted).items():
            text = (
                f"Add {listing(synonyms)} to the synonyms of {quote(value)} in {named}."
                if known
                else f"Add {quote(value)} to {named}, as a value of its own."
            )
            yield suggestion("add_synonyms", text, synonyms, value)
    elif (vocabulary.patterns or _have_digits(unlisted)) and (shape := pattern_for(unlisted)):
        pattern = "|".join([*vocabulary.patterns, shape])
        text = f"Give {named} the pattern `{pattern}`, which accepts {listing(unlisted)}."
        yield suggestion("widen_pattern", text, unlisted, pattern)
    else:
        text = (
            f"Make {named} accept {listing(unlisted)}, or list them in a new "
            f"{index.design.nouns.entity}."
        )
        yield suggestion("mend", text, unlisted)


def _have_digits(values: Iterable[str]) -> bool:
    return all(re.search("[0-9]", value) for value in values)


def _why(vocabulary: Vocabulary, values: Counter[str]) -> str:
    first = next(iter(values))
    if not (meanings := vocabulary.meanings.get(normalise(first))):
        return f"the pattern `{'|'.join(vocabulary.patterns)}` accepts {listing(values)}"
    if len(values) == 1 and meanings[0] and normalise(meanings[0]) != normalise(first):
        return f"it lists {quote(first)} as a synonym of {quote(meanings[0])}"
    return f"it allows {listing(values)}"


def _by_value(
    vocabulary: Vocabulary, refused: Counter[str]
) -> dict[tuple[str, bool], Counter[str]]:
    """Group wordings by the listed value that each is most like, or else as new values."""
    listed = {wording: found[0] for wording, found in vocabulary.meanings.items() if found[0]}
    groups: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    for text, count in refused.items():
        # Numbers that look alike are still different values.
        digits = re.findall("[0-9]+", text)
        choices = [wording for wording in listed if re.findall("[0-9]+", wording) == digits]
        near = process.extractOne(
            normalise(text), choices, scorer=fuzz.token_set_ratio, score_cutoff=_ALIKE
        )
        groups[(listed[near[0]], True) if near else (text, False)][text] = count
    return groups


def pattern_for(values: Iterable[str]) -> str | None:
    """Return a narrow pattern that accepts all `values`, or None if they have too many shapes."""
    lengths: dict[tuple[str, ...], list[list[int]]] = defaultdict(list)
    for value in values:
        runs = [(name, len(list(run))) for name, run in groupby(value, _class_of)]
        lengths[tuple(name for name, _ in runs)].append([length for _, length in runs])
    if len(lengths) > _SHAPES:
        return None
    return "|".join(
        "".join(map(_repeated, shape, zip(*seen, strict=True))) for shape, seen in lengths.items()
    )


def _class_of(character: str) -> str:
    literal = character if character in " -" else re.escape(character)
    return next((name for name in _CLASSES if re.match(name, character)), literal)


def _repeated(name: str, lengths: tuple[int, ...]) -> str:
    low, high = min(lengths), max(lengths)
    return name if high == 1 else f"{name}{{{low}}}" if low == high else f"{name}{{{low},{high}}}"
