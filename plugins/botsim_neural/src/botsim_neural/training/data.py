"""The files of paraphrases that training reads."""

import re
from pathlib import Path
from typing import NamedTuple

from botsim_core import BotsimError, read_table

# `sem_input`, `paras` and `tgt` are the names in the data of HRQ-VAE.
_COLUMNS = (("text", "sem_input"), ("paraphrase", "paras", "tgt"))
# T5's tokenizer has no `<`, so a model that was tuned on marked text writes the marks without it.
_MARK = re.compile(r"<?[se]os_[st]>")


class Example(NamedTuple):
    text: str
    paraphrases: tuple[str, ...]


def marked(text: str, paraphrase: str) -> dict[str, str]:
    return {"text": f"<sos_s> {text} <eos_s>", "paraphrase": f"<sos_t> {paraphrase} <eos_t>"}


def unmarked(text: str) -> str:
    return " ".join(_MARK.sub(" ", text).split())


def read_examples(path: Path) -> list[Example]:
    """Return each text with all its paraphrases, in the file's order."""
    found: dict[str, dict[str, None]] = {}
    for where, row in read_table(path, _COLUMNS, lists=["paraphrase"]):
        text, paraphrase = unmarked(row["text"]), unmarked(row["paraphrase"])
        if not text or not paraphrase:
            raise BotsimError(f"{where}: one side of the pair holds only marks. Delete the pair.")
        found.setdefault(text, {})[paraphrase] = None
    if not found:
        raise BotsimError(f"{path} holds no pairs.")
    return [Example(text, tuple(paraphrases)) for text, paraphrases in found.items()]
