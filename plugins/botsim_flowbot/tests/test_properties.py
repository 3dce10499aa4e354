import asyncio
import json
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from botsim_core import SYSTEM_TYPES, BotsimError, run
from botsim_flowbot.markup import plain_utterance, read_utterance
from botsim_flowbot.parser import FlowParser

COLOURS = ["red", "green", "blue"]
ENTITIES = [
    {"name": "colour", "values": [{"value": c, "synonyms": [f"{c}ish"]} for c in COLOURS]},
    {"name": "code", "patterns": [r"[A-C]\d{2}"]},
]
STEERED = {"colour": "colour", "count": "sys.integer", "sure": "sys.boolean", "code": "code"}
STEERED |= {"price": "sys.money"}
SLOTS = STEERED | {f"a {kind}": f"sys.{kind}" for kind in sorted(SYSTEM_TYPES)}
NUMBER_TESTS = ["equals", "not_equals", "greater_than", "at_least", "less_than", "at_most"]
TESTS = {
    "colour": (["equals", "not_equals", "includes", "excludes"], COLOURS),
    "count": (NUMBER_TESTS, [2, 5, 10, "{stock}"]),
    "price": (NUMBER_TESTS, [20, 99.5]),
    "stock": (NUMBER_TESTS, [2, 5, 10]),
    "sure": (["equals", "not_equals"], [True, "no"]),
    "code": (["matches", "not_matches"], ["^A", "^[AB]"]),
    "label": (["in_entity", "not_in_entity", "empty", "filled"], ["colour", "code"]),
}
SKILLS = ["alpha", "bravo", "charlie"]
BLOCKS = ["amber", "birch", "cedar", "delta", "ember"]


def some(rng, **options):
    return {key: value for key, value in options.items() if rng.random() < 0.4}


def sound_block(rng, title, filled):
    """Return a block's own keys, and the slots that are certainly filled after it."""
    cited = [f"{{{rng.choice(['', '_'])}{slot}}}" for slot in sorted(filled)]
    text = f"{title} {rng.choice([*cited, *cited, 'plain'])} here"
    kind = rng.choice(["request", "request", "inform", "inform", "compute", "webhook"])
    if kind == "request":
        slot = rng.choice(list(rng.choice([STEERED, SLOTS])))
        block = {"slot": slot, "prompt": f"Tell {title}?", "attempts": rng.randint(1, 3)}
        block |= some(rng, always_ask=True, retry=f"Again {title}?", give_up="bye", also="colour")
        block |= some(rng, choices=COLOURS) if slot == "colour" else {}
        # An interruption may clear any slot, so only the last answer is sure to be there.
        filled = {slot}
    elif kind == "inform":
        block = {"message": [text, f"More of {title}."]}
        block["mode"] = rng.choice(["all", "random", "rotate"])
    elif kind == "compute":
        block = {"set": [{"slot": "label", "value": rng.choice([7, "red", text, *cited])}]}
        block |= some(rng, clear="count")
        filled = (filled | {"label"}) - {"count"}
    else:
        block = {"url": "https://example.com/", "returns": [{"slot": "stock", "mock": 3}]}
        block |= some(rng, speaks=False, on_error="bye", mock_messages=f"Calling {title}.")
    return {"type": kind, **block}, filled


def sound_blocks(rng, skill, later_skills):
    """Make blocks that lead only forwards, cite only what is filled, and end with a message."""
    names = BLOCKS[: rng.randint(1, len(BLOCKS))]
    blocks, filled = [], {names[0]: set()}
    for position, name in enumerate(names):
        ahead = [*names[position + 1 :], "bye"]
        block, known = sound_block(rng, f"{skill} {name}", filled[name])
        routes = []
        for _ in range(0 if block["type"] == "inform" else rng.randint(0, 2)):
            own = block.get("slot", "stock" if "url" in block else "label")
            slot = own if own in TESTS and rng.random() < 0.7 else rng.choice(list(TESTS))
            test, value = map(rng.choice, TESTS[slot])
            routes.append({"slot": slot, "test": test, "value": value, "to": rng.choice(ahead)})
        for target in (ahead[0], *(route["to"] for route in routes)):
            filled[target] = filled.get(target, known) & known
        blocks.append({"name": name, **block, "next": ahead[0]})
        blocks[-1] |= {"routes": routes} if routes else {}
    end = {"name": "end", "type": "end", **some(rng, clear_slots=True)}
    if transfer := rng.choice([None, "$previous", *later_skills]):
        end |= {"transfer": transfer, **some(rng, restart=True)}
    bye = {"name": "bye", "type": "inform", "message": f"Done with {skill}.", "next": "end"}
    return [*blocks, bye, end]


def sound_bot(rng):
    names = SKILLS[: rng.randint(1, len(SKILLS))]
    return {
        "flowbot": 1,
        "name": "generated",
        "intents": [
            {"name": name, "keywords": [f"start {name}"]}
            | some(rng, utterances=[f"paint {name} [greenish](colour)", f"[5](count) of {name}"])
            for name in names
        ],
        "entities": ENTITIES,
        "slots": [*({"name": k, "entity": v} for k, v in SLOTS.items()), "label", "stock"],
        "skills": [
            {
                "name": name,
                "intent": name,
                "interruptible": rng.random() < 0.7,
                "keep_slots": rng.random() < 0.5,
                "blocks": sound_blocks(rng, name, names[position + 1 :]),
            }
            for position, name in enumerate(names)
        ],
    }


@settings(max_examples=12, suppress_health_check=[HealthCheck.too_slow])
@given(st.randoms(use_true_random=True), st.sampled_from(["true", "false"]))
def test_a_generated_sound_bot_is_never_blamed(rng, trace):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bot.json")
        path.write_text(json.dumps(sound_bot(rng)))
        summary = run(path, Path(folder, "out"), settings={"run.trace": trace})
    assert summary.episodes["passed"]
    assert [finding for finding in summary.findings if finding.severity == "error"] == []


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text("a{}[]()_$/\\ \n", max_size=8)
    | st.sampled_from(["end", "request", "$previous", "sys.date", "matches", "done", "{kilos}"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["name", "slot", "value", "line"]), inner, max_size=2)
    ),
    max_leaves=3,
)


def holders(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from holders(value)


@settings(max_examples=120)
@given(st.randoms(use_true_random=True), JUNK)
def test_a_damaged_bot_is_refused_or_runs(talk, rng, junk):
    data = json.loads(json.dumps(sound_bot(rng)))
    holder, key = rng.choice(list(holders(data)))
    holder[key] = junk
    if rng.random() < 0.2:
        del holder[key]
    with tempfile.TemporaryDirectory() as folder, suppress(BotsimError):
        path, parser = Path(folder, "bot.json"), FlowParser()
        path.write_text(json.dumps(data))
        design = parser.parse(path)
        assert design.start in {node.id for node in design.nodes}
        list(parser.lint(path, design))
        list(parser.mutants(path))
        asyncio.run(talk(path, "start alpha", "5", "red", "start bravo", "yes", "A12"))


@given(st.text("ab[]()\\ "))
def test_a_plain_phrase_is_read_as_it_was_written(text):
    utterance = read_utterance(plain_utterance(text))
    assert (utterance.text, utterance.spans) == (text, ())
