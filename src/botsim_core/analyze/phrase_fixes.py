"""What to do about phrases that a bot missed, or took for another intent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from attrs import evolve
from rapidfuzz import fuzz, process

from botsim_core.analyze.evidence import Evidence
from botsim_core.analyze.suggestion import suggestion_for
from botsim_core.api.element import Kind
from botsim_core.api.summary import Suggestion
from botsim_core.design.index import Index
from botsim_core.generate.rule_paraphraser import is_mechanical
from botsim_core.text.words import capital, listing, quote, words

# A phrase is misplaced when it is this like one of another intent, and that much more than like any
# of its own, on a scale of 100.
_ALIKE, _LEAD = 70, 10


def phrase_fixes(index: Index, intent: str, roots: Iterable[Evidence]) -> Iterator[Suggestion]:
    """Sort the misses of one intent by their remedy. Each episode counts for one suggestion."""
    new: Counter[str] = Counter()
    real: set[str] = set()
    trained: Counter[str] = Counter()
    # The training phrase that each of BotSIM's own distortions was made from.
    seeds: dict[str, str] = {}
    tests: set[str] = set()
    # By the other intent, and the training phrase that is at issue.
    shared: Counter[tuple[str, str]] = Counter()
    confused: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for evidence in roots:
        taken = evidence.fault.subject
        for example, count in evidence.usable.items():
            origin = example.seed or example.said
            generated = example.source == "generated"
            real.update(() if generated else [example.said])
            tests.update([example.said] if example.only_a_test else ())
            if generated and is_mechanical(example.said, example.seed, index.language):
                seeds[example.said] = example.seed
            rivals = [i for i in index.phrase_owners.get(words(origin), ()) if i != intent]
            if taken in rivals or (rivals and example.source == "real"):
                shared[taken if taken in rivals else rivals[0], origin] += count
            elif example.source == "design":
                trained[example.said] += count
            elif taken in index.intents and (misplaced := _misplaced(index, intent, taken, origin)):
                confused[taken, misplaced][example.said] += count
            else:
                new[example.said] += count

    suggestion = partial(suggestion_for, Kind.INTENT.of(intent))
    named = index.names.intent(intent)
    for (rival, phrase), count in shared.items():
        yield _shared(index, intent, rival, phrase, count)
    for (rival, phrase), misses in confused.items():
        if len(misses) < 2:
            new.update(misses)
        else:
            yield _move(index, intent, rival, phrase, misses)
    known = {words(text) for text in _phrases(index, intent)}
    if spelt := Counter({text: new.pop(text) for text in list(new) if words(text) in known}):
        text = (
            "Make the bot ignore letter case and punctuation, since it did not understand "
            f"{listing(spelt)} as {named}."
        )
        yield evolve(suggestion("mend", text, spelt), phrases=())
    if distorted := Counter({text: new.pop(text) for text in list(new) if text in seeds}):
        text = (
            "With a typo, a filler word or another word order, the bot no longer understood "
            f"{listing(seeds[text] for text in distorted)} as {named}. Switch on spelling "
            "correction, or give the intent more phrases in your users' own words."
        )
        yield evolve(suggestion("mend", text, distorted), phrases=())
    if reworded := Counter({text: new.pop(text) for text in list(new) if text in tests - real}):
        text = (
            f"The bot did not take {listing(reworded)} for {named}. If that is what they mean, "
            "give the intent more phrases in your users' own words. Do not add these paraphrases: "
            "they would improve BotSIM's estimate of the intent, and perhaps not the bot."
        )
        yield evolve(suggestion("mend", text, reworded), phrases=())
    if trained:
        text = (
            f"{capital(named)} already has {listing(trained)}. Train the running bot on this "
            "export, and check that nothing else takes the words first."
        )
        yield suggestion("deploy", text, trained)
    # Generated wording must prove more in its trial, so it is a suggestion of its own.
    made = Counter({text: new.pop(text) for text in list(new) if text not in real})
    for texts in filter(None, (new, made)):
        yield suggestion("add_phrases", f"Add {listing(texts)} to {named}.", texts)


def _phrases(index: Index, intent: str) -> list[str]:
    return [u.text for u in index.intents[intent].utterances] if intent in index.intents else []


def _nearest(index: Index, text: str, intent: str) -> tuple[str, float]:
    """Return the intent's training phrase that is most like `text`, and is not `text` itself."""
    others = [phrase for phrase in _phrases(index, intent) if words(phrase) != words(text)]
    found = process.extractOne(text, others, scorer=fuzz.token_sort_ratio, processor=words)
    return (found[0], found[1]) if found else ("", 0.0)


def _belongs_to(index: Index, phrase: str, other: str, owner: str) -> bool:
    likeness = _nearest(index, phrase, other)[1]
    return likeness >= max(_ALIKE, _nearest(index, phrase, owner)[1] + _LEAD)


def _misplaced(index: Index, meant: str, taken: str, origin: str) -> str | None:
    """Return a training phrase, of either intent, that is misplaced and explains the confusion."""
    if meant in index.phrase_owners.get(words(origin), ()) and _belongs_to(
        index, origin, taken, meant
    ):
        return origin
    nearest, likeness = _nearest(index, origin, taken)
    return nearest if likeness >= _ALIKE and _belongs_to(index, nearest, meant, taken) else None


def _move(index: Index, meant: str, taken: str, phrase: str, misses: Counter[str]) -> Suggestion:
    own = meant in index.phrase_owners[words(phrase)]
    source, target = (meant, taken) if own else (taken, meant)
    return Suggestion(
        kind="move_phrase",
        element=Kind.INTENT.of(source),
        text=(
            f"Move {quote(phrase)} from {index.names.intent(source)} to {quote(target)}, or reword "
            f"it. It is more like {quote(_nearest(index, phrase, target)[0])} there than any other "
            f"phrase of {quote(source)}, and the bot took {listing(misses)} for {quote(taken)}, "
            f"not {quote(meant)}."
        ),
        episodes=misses.total(),
        phrases=(phrase,),
        target=target,
    )


def _shared(index: Index, meant: str, rival: str, phrase: str, count: int) -> Suggestion:
    if meant in index.phrase_owners[words(phrase)]:
        keeper, other = sorted((rival, meant), key=lambda name: -_nearest(index, phrase, name)[1])
        like = _nearest(index, phrase, keeper)[0]
        text = (
            f"Remove {quote(phrase)} from {index.names.intent(other)}, since {quote(keeper)} has "
            "it too."
        )
        text += f" It fits better there, beside {quote(like)}." if like else ""
    else:
        keeper, other = meant, rival
        text = (
            f"Move {quote(phrase)} from {index.names.intent(rival)} to {quote(meant)}, which your "
            "users mean by it."
        )
    return Suggestion(
        kind="move_phrase",
        element=Kind.INTENT.of(other),
        text=text,
        episodes=count,
        phrases=(phrase,),
        target=keeper,
    )
