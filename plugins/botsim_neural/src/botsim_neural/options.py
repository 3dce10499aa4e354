"""The settings of this plugin's components. `docs/guides/models.md` describes each key."""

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
    fuzzy_weight: float = field(default=0.3, validator=RATE)
    threshold: float = field(default=0.46, validator=RATE)
    margin: float = field(default=0.15, validator=RATE)
    device: str = "auto"


@frozen(kw_only=True)
class EntailmentOptions:
    model: str = "cross-encoder/nli-MiniLM2-L6-H768"
    embedding_model: str = EMBEDDER
    fuzzy_weight: float = field(default=0.3, validator=RATE)
    entailment_weight: float = field(default=0.2, validator=RATE)
    shortlist: int = field(default=3, validator=ge(1))
    threshold: float = field(default=0.42, validator=RATE)
    margin: float = field(default=0.15, validator=RATE)
    device: str = "auto"


@frozen(kw_only=True)
class T5Options:
    """Of the paraphraser `t5`, and of the NLG `neural`."""

    model: str = GENERATOR
    embedding_model: str = EMBEDDER
    prompt: str | None = field(default=None, validator=_holds_text)
    beams: int = field(default=16, validator=[ge(1), le(100)])
    min_similarity: float = field(default=0.8, validator=RATE)
    engine: Engine = "torch"
    cache: str | None = None
    device: str = "auto"


@frozen(kw_only=True)
class RetrievalOptions:
    logs: tuple[str, ...] = ()
    model: str = EMBEDDER
    device: str = "auto"


@frozen(kw_only=True)
class EmbedderOptions:
    model: str = EMBEDDER
    device: str = "auto"
