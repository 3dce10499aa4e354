"""Rewording texts with a sequence-to-sequence model. What it gave once is read from disk after."""

import json
import tempfile
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from botsim_core import BotsimError, read_json
from botsim_neural.encoders import printable
from botsim_neural.form import is_question
from botsim_neural.models import digest, find_model
from botsim_neural.options import T5Options
from botsim_neural.training.data import unmarked
from botsim_neural.training.record import read_record

# Told to paraphrase, an instruction-tuned T5 answers a question and copies a statement.
_QUESTION = 'Write another question that means the same thing as: "{text}"'
_STATEMENT = "Sentence 1: {text}\nSentence 2 is a paraphrase of sentence 1. Sentence 2:"
MAX_TOKENS = 128
_BEAMS_AT_ONCE = 128


class Rewriter:
    """Gives the beams of a search, unranked. It draws no random numbers."""

    def __init__(self, options: T5Options, section: str) -> None:
        self._options = options
        self._section = section
        self._model = find_model(options.model, f"{section}.model", options.device)
        record = read_record(self._model.folder)
        self._prompt = options.prompt or (record.prompt if record else None)
        root = Path(options.cache).expanduser() if options.cache else user_cache_path("botsim")
        self._cache = root / "t5" / self._model.version
        if options.engine == "ctranslate2" and not find_spec("ctranslate2"):
            raise BotsimError(
                f"The setting {section}.engine asks for ctranslate2, which is not installed. "
                "Install the extra 'fast' of botsim-neural, or set it to torch."
            )

    def rewrite(self, texts: Sequence[str]) -> list[list[str]]:
        """Return candidates for each text, likeliest first."""
        found = {text: known for text in texts if (known := self._recall(text)) is not None}
        # Texts of like length share a batch, so that little of it is padding.
        missing = sorted(set(texts) - found.keys(), key=lambda text: (len(text), text))
        size = max(1, _BEAMS_AT_ONCE // self._options.beams)
        for at in range(0, len(missing), size):
            batch = missing[at : at + size]
            for text, beams in zip(batch, self._search(batch), strict=True):
                found[text] = [unmarked(beam).strip('" ') for beam in beams]
                self._remember(text, found[text])
        return [found[text] for text in texts]

    def _prompted(self, text: str) -> str:
        prompt = self._prompt or (_QUESTION if is_question(text) else _STATEMENT)
        return prompt.replace("{text}", printable(text))

    def _search(self, texts: list[str]) -> list[list[str]]:
        tokenizer, beams = self._model.load(load_tokenizer), self._options.beams
        prompts = [self._prompted(text) for text in texts]
        lengths = [len(tokenizer.tokenize(printable(text))) for text in texts]
        limit = min(max(lengths) * 3 // 2 + 8, MAX_TOKENS)
        if self._options.engine == "ctranslate2":
            translator = self._model.load(_translator_loader(self._cache / "ctranslate2"))
            sources = tokenizer(prompts, truncation=True).input_ids
            results = translator.translate_batch(
                [tokenizer.convert_ids_to_tokens(ids) for ids in sources],
                beam_size=beams,
                num_hypotheses=beams,
                max_decoding_length=limit,
            )
            rows = [list(map(tokenizer.convert_tokens_to_ids, r.hypotheses)) for r in results]
        else:
            network = self._model.load(load_network)
            inputs = tokenizer(prompts, padding=True, truncation=True, return_tensors="pt")
            output = network.generate(
                **inputs.to(network.device),
                num_beams=beams,
                num_return_sequences=beams,
                do_sample=False,
                early_stopping=beams > 1,
                max_new_tokens=limit,
            )
            rows = output.view(len(texts), beams, -1).tolist()
        return [tokenizer.batch_decode(row, skip_special_tokens=True) for row in rows]

    def _file(self, text: str) -> Path:
        key = digest(self._options.engine, self._options.beams, self._prompted(text))
        return self._cache / f"{key}.json"

    def _recall(self, text: str) -> list[str] | None:
        """A file that is absent, or was cut short, is simply made again."""
        try:
            known = read_json(self._file(text))
        except BotsimError:
            return None
        return list(map(str, known)) if isinstance(known, list) else None

    def _remember(self, text: str, candidates: list[str]) -> None:
        try:
            self._cache.mkdir(parents=True, exist_ok=True)
            self._file(text).write_text(json.dumps(candidates), encoding="utf-8")
        except OSError as error:
            raise BotsimError(
                f"Cannot write to {self._cache}: {error.strerror}. "
                f"Name another folder in the setting {self._section}.cache."
            ) from None


def load_tokenizer(name: str, device: str) -> Any:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(name)


def load_network(name: str, device: str, **config: Any) -> Any:
    """T5 overflows in half precision, so whatever was saved is loaded in full."""
    from transformers import AutoModelForSeq2SeqLM

    return AutoModelForSeq2SeqLM.from_pretrained(name, dtype="float32", **config).to(device)


@cache
def _translator_loader(folder: Path) -> Any:
    def load(name: str, device: str) -> Any:
        import ctranslate2  # type: ignore[import-untyped]

        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                draft = Path(scratch) / "model"
                converter = ctranslate2.converters.TransformersConverter(name)
                converter.convert(str(draft), quantization="int8")
                # Another worker may have finished first.
                if not folder.is_dir():
                    draft.rename(folder)
        kind, _, index = device.partition(":")
        return ctranslate2.Translator(
            str(folder), device=kind if kind == "cuda" else "cpu", device_index=int(index or 0)
        )

    return load
