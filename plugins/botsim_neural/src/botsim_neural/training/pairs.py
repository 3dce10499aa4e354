"""Making training pairs from utterances that share an intent."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from botsim_core import BotDesign, BotsimError, Seed
from botsim_neural.encoders import embed
from botsim_neural.form import form_of, plain
from botsim_neural.models import Model, digest
from botsim_neural.training.data import Example, marked
from botsim_neural.training.settings import starter

# Any two utterances of an intent would teach a model to make details up, and near copies to copy.
_LEAST_COSINE, _MOST_SHARED_WORDS = 0.75, 0.6
_PARTNERS = 4
# One utterance in this many is for the dev set.
_DEV_ONE_IN = 10
_FILES = ("pairs.json", "dev.jsonl", "train.json")


def of_design(design: BotDesign) -> Iterator[Seed]:
    for intent in design.intents:
        for u in () if intent.literal else intent.utterances:
            keep = tuple(u.text[span.start : span.end] for span in u.spans)
            yield Seed(intent=intent.id, text=u.text, keep=keep)


def make_pairs(utterances: Iterable[Seed], model: Model) -> tuple[list[Example], list[Example]]:
    """Return examples for training and for dev. No input of dev is on either side of training."""
    groups: dict[str, dict[str, Seed]] = defaultdict(dict)
    for utterance in utterances:
        groups[utterance.intent.casefold()].setdefault(plain(utterance.text), utterance)
    examples = [e for group in groups.values() for e in _examples(list(group.values()), model)]
    inputs = sorted({plain(example.text) for example in examples}, key=digest)
    held_out = set(inputs[::_DEV_ONE_IN])
    train, dev = [], []
    for example in examples:
        if plain(example.text) in held_out:
            dev.append(example)
        elif rest := tuple(text for text in example.paraphrases if plain(text) not in held_out):
            train.append(Example(example.text, rest))
    if not train:
        raise BotsimError(
            "Too few utterances of one intent say the same thing in other words. Add real users' "
            "utterances: a few hundred pairs are the least that is worth training on."
        )
    return train, dev


def _examples(group: Sequence[Seed], model: Model) -> Iterator[Example]:
    vectors = embed(model, [utterance.text for utterance in group])
    for utterance, vector in zip(group, vectors, strict=True):
        cosines = vectors @ vector
        near = sorted((cosines >= _LEAST_COSINE).nonzero()[0], key=lambda at: -cosines[at])
        if partners := [group[at].text for at in near if _are_partners(utterance, group[at])]:
            yield Example(utterance.text, tuple(partners[:_PARTNERS]))


def _are_partners(one: Seed, other: Seed) -> bool:
    words, others = set(plain(one.text).split()), set(plain(other.text).split())
    return (
        len(words & others) < _MOST_SHARED_WORDS * len(words | others)
        and set(map(plain, one.keep)) == set(map(plain, other.keep))
        and form_of(one.text).claims_as(form_of(other.text))
    )


def check_free(folder: Path) -> None:
    if taken := [name for name in _FILES if (folder / name).exists()]:
        raise BotsimError(f"{folder} holds a {taken[0]} already. Name another folder with --out.")


def write_pairs(folder: Path, train: Sequence[Example], dev: Sequence[Example]) -> None:
    """Write the two sets, and settings that train on them."""
    pairs_file, dev_file, settings_file = _FILES
    pairs = [marked(e.text, paraphrase) for e in train for paraphrase in e.paraphrases]
    lines = [{"sem_input": e.text, "tgt": e.paraphrases[0], "paras": e.paraphrases} for e in dev]
    contents = {
        pairs_file: json.dumps(pairs, indent=1, ensure_ascii=False),
        dev_file: "\n".join(json.dumps(line, ensure_ascii=False) for line in lines),
        settings_file: json.dumps(starter(pairs_file, dev_file), indent=2),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in contents.items():
        (folder / name).write_text(text + "\n", encoding="utf-8", errors="backslashreplace")
