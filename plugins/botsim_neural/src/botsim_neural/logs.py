"""Mining frames from chat logs: how people answered each question of a design."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from botsim_core import Action, BotDesign, BotsimError, Question, Say, flatten, read_table
from botsim_neural.encoders import embed
from botsim_neural.form import plain
from botsim_neural.frames import VALUE, Frames
from botsim_neural.models import Model

_COLUMNS = (("speaker", "role", "sender", "from"), ("text", "message", "utterance", "content"))
_CONVERSATION = ("conversation", "conversation id", "session", "session id")
_BOTS = ("bot", "chatbot", "assistant", "agent", "system")
_USERS = ("user", "customer", "visitor", "client", "human")
# A logged message puts a question if it is this near to its prompt, and no other message is
# clearly nearer.
_NEAR, _MARGIN = 0.6, 0.05


class Exchange(NamedTuple):
    prompt: str
    reply: str


def read_logs(paths: Iterable[Path]) -> Counter[Exchange]:
    """Count each message of a user, with the bot's message just before it."""
    exchanges: Counter[Exchange] = Counter()
    for path in paths:
        prompts: dict[str, str] = {}
        rows = read_table(path, _COLUMNS, optional=[_CONVERSATION], blanks=["text"])
        named = any(row["conversation"] for _, row in rows)
        for where, row in rows:
            if named and not row["conversation"]:
                raise BotsimError(
                    f"{where}: the conversation is empty, though other rows name theirs. Fill it "
                    "in on every row."
                )
            speaker, text = row["speaker"].casefold(), " ".join(row["text"].split())
            if speaker in _BOTS:
                prompts[row["conversation"]] = text
            elif speaker not in _USERS:
                raise BotsimError(f"{where}: the speaker is {row['speaker']!r}. Write bot or user.")
            elif prompt := prompts.pop(row["conversation"], ""):
                exchanges[Exchange(prompt, text)] += 1
    return exchanges


def mine(design: BotDesign, exchanges: Counter[Exchange], model: Model) -> dict[str, Counter[str]]:
    """Count, for each slot, the neutral frames in which people gave one value of it."""
    frames = Frames(design)
    asked = _questions_put(design, sorted({exchange.prompt for exchange in exchanges}), model)
    found: dict[str, Counter[str]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for (prompt, reply), count in exchanges.most_common():
        for slot, entity in dict.fromkeys((q.slot, q.entity) for q in asked.get(prompt, ())):
            values = frames.recogniser.find(entity, reply)
            if len(values) != 1 or VALUE in reply:
                continue
            frame = reply[: values[0].start] + VALUE + reply[values[0].end :]
            if frames.is_neutral(frame):
                found[slot][spellings.setdefault(plain(frame), frame)] += count
    return dict(found)


def _questions_put(
    design: BotDesign, prompts: list[str], model: Model
) -> dict[str, list[Question]]:
    messages = list(_messages(design))
    if not messages or not prompts:
        return {}
    cosines = embed(model, prompts) @ embed(model, [text for text, _ in messages]).T
    return {
        prompt: [
            question
            for at in (row >= max(_NEAR, row.max() - _MARGIN)).nonzero()[0]
            if (question := messages[at][1])
        ]
        for prompt, row in zip(prompts, cosines, strict=True)
    }


def _messages(design: BotDesign) -> Iterator[tuple[str, Question | None]]:
    """Yield each wording of the design, with the question that it puts or puts again."""
    questions = {q.id: q for node in design.nodes for q in node.questions}
    for question in questions.values():
        yield from ((text, question) for text in _texts(question.prompt))
    for transition in design.transitions:
        again = questions.get(transition.source) if transition.stays else None
        yield from ((text, again) for text in _texts(transition.actions))
    for node in design.nodes:
        # Some platforms ask in a node's own message, and give the question no prompt.
        unprompted = next((q for q in node.questions if not q.prompt), None)
        yield from ((text, unprompted) for text in _texts(node.actions))


def _texts(actions: Iterable[Action]) -> Iterator[str]:
    return (text for say in flatten(actions) if isinstance(say, Say) for text in say.texts)
