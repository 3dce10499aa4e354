"""Topics between which the model must choose by descriptions that say the same."""

import re
from collections.abc import Iterator
from itertools import combinations

from botsim_core import ENGLISH, Finding, all_of, quote, words
from botsim_einstein.agentforce.agent import Go, Topic
from botsim_einstein.agentforce.ids import Ids
from botsim_einstein.agentforce.reach import Reach

# Of the telling words in the shorter description, the share that the longer one must have too.
SHARED = 2 / 3
# Fewer telling words than this overlap only if the two have just the same.
FEWEST = 3
# A chooser's topics beyond this many are not compared.
MAX_TOPICS = 200
# What any description says.
_COMMON = """address agent all also answer any ask assist assistance assistant based call cover
customer deal etc give go guest handle help include inquire inquiry enquiry manage need provide
query question regard relate request route subagent such switch tool topic transition use user want
about and are for from into like other that their them these they this when where which who with"""
_DENIAL = re.compile(r"\b(?:not|never|except|excluding|unless|without|other than)\b|n['’]t\b", re.I)
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ments?|ings?|ies|ed|es|e|(?<!s)s|y)$")


def overlapping_topics(reach: Reach, ids: Ids) -> Iterator[Finding]:
    agent = reach.agent
    common = frozenset(map(_stem, (*_COMMON.split(), *ENGLISH.stop_words)))
    # The common words of another language pass for telling ones, so there all must be shared.
    share = SHARED if agent.language == "en" else 1.0
    seen: set[frozenset[str]] = set()
    for chooser in (agent.topics[name] for name in reach.entered):
        ways = [
            (choice, target, text, _telling(text) - common)
            for choice in chooser.choices[:MAX_TOPICS]
            if isinstance(go := choice.lead, Go) and (target := agent.topics.get(go.topic))
            # The model reads the transition's description, and the subagent's if there is none.
            for text in [choice.description or target.description]
        ]
        for (a, first, said, one), (b, second, also_said, two) in combinations(ways, 2):
            pair = frozenset((first.name, second.name))
            if len(pair) < 2 or pair in seen:
                continue
            is_copy = bool(words(first.description)) and first.description == second.description
            if not (is_copy or _overlap(first, one, second, two, share)):
                continue
            if reach.can_hold(all_of((a.guard, b.guard))):
                seen.add(pair)
                both = f"The {agent.noun}s {quote(first.name)} and {quote(second.name)}"
                told = f"{both} have the same description, {quote(first.description)}."
                if not is_copy:
                    told = f"{both} are described alike: {quote(said)} and {quote(also_said)}."
                yield Finding.at(
                    b.place if b.description and not is_copy else second.place,
                    "overlapping_topics",
                    f"{told} The model picks between them by these words.",
                    "Say in each description what only that one is for, or merge the two.",
                    ids.node(second.name),
                    first.name,
                    also=(ids.node(first.name),),
                )


def _stem(word: str) -> str:
    return _ENDING.sub("", word)


def _telling(text: str) -> frozenset[str]:
    """What a description says that its topic is not for does not count."""
    sentences = (_DENIAL.split(sentence)[0] for sentence in re.split(r"[.;!?\n]", text))
    return frozenset(map(_stem, words(" ".join(sentences).replace("_", " ")).split()))


def _overlap(
    first: Topic, one: frozenset[str], second: Topic, two: frozenset[str], share: float
) -> bool:
    if one == two:
        return bool(one)
    if len(two) < len(one):
        first, one, second, two = second, two, first, one
    # Two texts from one mould differ in the very words that their topics are named after.
    if (one - two) & _telling(first.name):
        return False
    if len(one) < FEWEST or len(one & two) < share * len(one):
        return False
    # A few general words within a long text are no overlap.
    return 3 * len(one & two) >= len(two)
