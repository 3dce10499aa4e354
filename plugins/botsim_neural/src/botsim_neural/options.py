"""The settings of this plugin's components."""

from typing import Literal, TypeAlias

from attrs import field, frozen
from attrs.validators import ge, le

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
GENERATOR = "google/flan-t5-base"
RATE = [ge(0.0), le(1.0)]

Engine: TypeAlias = Literal["torch", "ctranslate2"]


def _holds_text(_: object, __: object, prompt: str | None) -> None:
    if prompt is not None and "{text}" not in prompt:
        raise ValueError("'prompt' must hold {text}, where the sentence to reword goes")


@frozen(kw_only=True)
class SemanticOptions:
    model: str = EMBEDDER
    """The sentence embedding model, as a name on Hugging Face or a folder."""
    fuzzy_weight: float = field(default=0.3, validator=RATE)
    """The share of the score that comes from how alike the spellings are."""
    threshold: float = field(default=0.46, validator=RATE)
    """A message that scores below this matches no message of the design."""
    margin: float = field(default=0.15, validator=RATE)
    """Scores that are closer than this do not tell two designed messages apart."""
    device: str = "auto"
    """The torch device, such as `cpu`. `auto` takes a GPU if torch finds one."""


@frozen(kw_only=True)
class EntailmentOptions:
    model: str = "cross-encoder/nli-MiniLM2-L6-H768"
    """The entailment model, which must have the label `entailment`."""
    embedding_model: str = EMBEDDER
    """The sentence embedding model that makes the shortlist."""
    fuzzy_weight: float = field(default=0.3, validator=RATE)
    """The share of the score that comes from how alike the spellings are."""
    entailment_weight: float = field(default=0.2, validator=RATE)
    """The share of the rest of the score that comes from the entailment model."""
    shortlist: int = field(default=3, validator=ge(1))
    """How many of the nearest acts the entailment model reads."""
    threshold: float = field(default=0.42, validator=RATE)
    """A message that scores below this matches no message of the design."""
    margin: float = field(default=0.15, validator=RATE)
    """Scores that are closer than this do not tell two designed messages apart."""
    device: str = "auto"
    """The torch device, such as `cpu`. `auto` takes a GPU if torch finds one."""


@frozen(kw_only=True)
class T5Options:
    """Of the paraphraser `t5`, and of the NLG `neural`."""

    model: str = GENERATOR
    """Any sequence-to-sequence model, or the result of `botsim neural train`."""
    embedding_model: str = EMBEDDER
    """The sentence embedding model that ranks the candidates."""
    prompt: str | None = field(default=None, validator=_holds_text)
    """The prompt, which must hold `{text}`. A model that BotSIM tuned brings its own. Others get
    one prompt for questions and one for statements."""
    beams: int = field(default=16, validator=[ge(1), le(100)])
    """How many candidates to make of each phrase."""
    min_similarity: float = field(default=0.8, validator=RATE)
    """How close in meaning a candidate must stay. A lower value lets bolder and worse paraphrases
    through."""
    engine: Engine = "torch"
    """`ctranslate2` runs the model in int8, and needs the plugin's extra `fast`. Its candidates
    differ somewhat."""
    cache: str | None = None
    """The folder that keeps the candidates, by model, engine, beams and prompt. It holds your
    phrases reworded, and is safe to delete. By default, it is `botsim` in your cache folder."""
    device: str = "auto"
    """The torch device, such as `cpu`. `auto` takes a GPU if torch finds one."""


@frozen(kw_only=True)
class RetrievalOptions:
    logs: tuple[str, ...] = ()
    """The chat logs from which the users' sentences are taken."""
    model: str = EMBEDDER
    """The sentence embedding model, as a name on Hugging Face or a folder."""
    device: str = "auto"
    """The torch device, such as `cpu`. `auto` takes a GPU if torch finds one."""


@frozen(kw_only=True)
class EmbedderOptions:
    model: str = EMBEDDER
    """The sentence embedding model, as a name on Hugging Face or a folder."""
    device: str = "auto"
    """The torch device, such as `cpu`. `auto` takes a GPU if torch finds one."""
