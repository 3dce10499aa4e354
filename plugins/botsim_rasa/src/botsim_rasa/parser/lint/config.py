"""Checks of the pipeline and the policies, against what Rasa's components ask of each other."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from botsim_core import Finding, Place, listing, quote
from botsim_rasa.names import BUILT_IN_ACTIONS, NLU_FALLBACK
from botsim_rasa.parser.lint.wording import meant, shown
from botsim_rasa.project import Project
from botsim_rasa.project.pipeline import listed
from botsim_rasa.project.scripts import Hear
from botsim_rasa.project.section import Section

_TOKENIZER, _FEATURIZER, _DENSE = "a tokenizer", "a featurizer", "a dense featurizer"
_CLASSIFIER, _EXTRACTOR = "an intent classifier", "an entity extractor"


class _Component(NamedTuple):
    """What it is beside itself, and what must stand before it."""

    kinds: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()


_SPARSE = _Component((_FEATURIZER,), (_TOKENIZER,))
_COMPONENTS = {
    "SpacyNLP": _Component(),
    "MitieNLP": _Component(),
    "WhitespaceTokenizer": _Component((_TOKENIZER,)),
    "JiebaTokenizer": _Component((_TOKENIZER,)),
    "MitieTokenizer": _Component((_TOKENIZER,)),
    "SpacyTokenizer": _Component((_TOKENIZER,), ("SpacyNLP",)),
    "RegexFeaturizer": _SPARSE,
    "CountVectorsFeaturizer": _SPARSE,
    "LexicalSyntacticFeaturizer": _SPARSE,
    "ConveRTFeaturizer": _Component((_FEATURIZER, _DENSE), (_TOKENIZER,)),
    "LanguageModelFeaturizer": _Component((_FEATURIZER, _DENSE), (_TOKENIZER,)),
    "SpacyFeaturizer": _Component((_FEATURIZER, _DENSE), ("SpacyTokenizer",)),
    "MitieFeaturizer": _Component((_FEATURIZER, _DENSE), ("MitieNLP", _TOKENIZER)),
    "DIETClassifier": _Component((_CLASSIFIER, _EXTRACTOR), (_FEATURIZER,)),
    "LogisticRegressionClassifier": _Component((_CLASSIFIER,), (_FEATURIZER,)),
    "SklearnIntentClassifier": _Component((_CLASSIFIER,), (_DENSE,)),
    "MitieIntentClassifier": _Component((_CLASSIFIER,), ("MitieNLP",)),
    "KeywordIntentClassifier": _Component((_CLASSIFIER,)),
    "FallbackClassifier": _Component((), (_CLASSIFIER,)),
    "ResponseSelector": _Component((_CLASSIFIER,), (_FEATURIZER,)),
    "CRFEntityExtractor": _Component((_EXTRACTOR,), (_TOKENIZER,)),
    "MitieEntityExtractor": _Component((_EXTRACTOR,), ("MitieNLP", _TOKENIZER)),
    "SpacyEntityExtractor": _Component((_EXTRACTOR,), ("SpacyNLP",)),
    "DucklingEntityExtractor": _Component(),
    "RegexEntityExtractor": _Component((_EXTRACTOR,)),
    "EntitySynonymMapper": _Component(),
}
_POLICIES = (
    "RulePolicy",
    "TEDPolicy",
    "MemoizationPolicy",
    "AugmentedMemoizationPolicy",
    "UnexpecTEDIntentPolicy",
)
# Those of Rasa 2 and Rasa Pro, which resemble the names above and are no slips.
_OF_OTHER_EDITIONS = ("ConveRTTokenizer", "LanguageModelTokenizer", "DucklingHTTPExtractor")
_USE_FEATURES = {
    name for name, part in _COMPONENTS.items() if {_FEATURIZER, _DENSE} & {*part.needs}
}
_THRESHOLDS = {
    "FallbackClassifier": ("threshold", "ambiguity_threshold"),
    "RulePolicy": ("core_fallback_threshold",),
}
_OPTIONS = (
    "threshold ambiguity_threshold core_fallback_threshold core_fallback_action_name "
    "enable_fallback_prediction max_history epochs use_word_boundaries use_lookup_tables "
    "use_regexes case_sensitive dimensions min_ngram max_ngram analyzer entity_recognition "
    "intent_classification retrieval_intent constrain_similarities restrict_rules "
    "check_for_contradictions nlu_threshold core_threshold fallback_action_name"
).split()
_UNSPACED_LANGUAGES = ("zh", "ja", "th")
# Thai, kana and Han, whose words stand with no space between.
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")

_Parts = Sequence[tuple[str, Section]]


def check(project: Project) -> Iterator[Finding]:
    config = project.files.config
    if config.text("recipe").startswith("graph"):
        return
    parts, policies = listed(config, "pipeline"), listed(config, "policies")
    yield from _names(parts, [*_COMPONENTS], _POLICIES, "policies")
    yield from _names(policies, _POLICIES, [*_COMPONENTS], "pipeline")
    for name, options in (*parts, *policies):
        yield from _options(name, options)
    yield from _tokenizers(project, parts)
    yield from _fallback_action(project, policies)
    yield from _word_boundaries(project, parts)
    # A component that we do not know may be of any kind.
    if parts and all(name in _COMPONENTS for name, _ in parts):
        yield from _order(parts)
        yield from _unused_data(project)


def _refused(place: Place, message: str, fix: str, subject: str) -> Finding:
    return Finding.at(place, "invalid_setting", message, fix, subject=subject, error=True)


def _idle(place: Place, message: str, fix: str, subject: str) -> Finding:
    return Finding.at(place, "ineffective_setting", message, fix, subject=subject)


def _names(parts: _Parts, own: Sequence[str], other: Sequence[str], key: str) -> Iterator[Finding]:
    for name, part in parts:
        if name in other:
            message = f"Rasa refuses {quote(name)} in this list."
            yield _refused(part.place, message, f"Move it under `{key}`.", name)
        elif name not in (*own, *_OF_OTHER_EDITIONS) and "." not in name:
            near = meant(name, own, 0.9)
            if near and abs(len(near) - len(name)) <= 2:
                message = f"Rasa has no component {quote(name)}, so it cannot train."
                yield _refused(part.place, message, f"Write {quote(near)}.", name)


def _options(name: str, options: Section) -> Iterator[Finding]:
    for key in map(str, options.data if name in (*_COMPONENTS, *_POLICIES) else ()):
        near = None if key in _OPTIONS else meant(key, _OPTIONS)
        if near and abs(len(near) - len(key)) <= 1 and near.count("_") >= key.count("_"):
            message = f"{name} has no option {quote(key)}, so Rasa ignores it."
            yield Finding.at(
                options.place_of(key), "unknown_key", message, f"Write `{near}`.", "", key
            )
    for key in _THRESHOLDS.get(name, ()):
        if (value := options.number(key, default=0)) >= 1:
            message = (
                f"The `{key}` of {name} is {shown(value)}. A confidence lies between 0 and 1, "
                "so nearly every message falls back."
            )
            yield _idle(options.place_of(key), message, "Give a fraction, such as 0.3.", key)
    if options.number("min_ngram", default=1) > options.number("max_ngram", default=1):
        message = f"The `min_ngram` of {name} is above its `max_ngram`, so it yields no features."
        yield _idle(options.place, message, "Raise `max_ngram`.", "min_ngram")


def _tokenizers(project: Project, parts: _Parts) -> Iterator[Finding]:
    language = project.files.config.text("language")
    own = [(n, p) for n, p in parts if _TOKENIZER in _COMPONENTS.get(n, _Component()).kinds]
    if len(own) > 1:
        message = f"The pipeline has the tokenizers {own[0][0]} and {own[1][0]}. Rasa takes one."
        yield _refused(own[1][1].place, message, "Remove one of them.", "tokenizers")
    for name, part in own:
        needs_spaces = name == "WhitespaceTokenizer" and language in _UNSPACED_LANGUAGES
        if needs_spaces or (name == "JiebaTokenizer" and language not in ("", "zh")):
            message = f"Rasa refuses {name} for the language {quote(language)}."
            fix = "Use JiebaTokenizer for zh, SpacyTokenizer for ja, or WhitespaceTokenizer "
            yield _refused(part.place, message, f"{fix}where words have spaces.", name)


def _fallback_action(project: Project, policies: _Parts) -> Iterator[Finding]:
    domain, key = project.domain, "core_fallback_action_name"
    known = ("", *BUILT_IN_ACTIONS, *domain.actions, *domain.responses, *domain.forms)
    for name, options in policies:
        if name == "RulePolicy" and (action := options.text(key)) not in known:
            yield Finding.at(
                options.place_of(key),
                "undefined_action",
                f"The fallback action {quote(action)} is not in the domain, so Rasa cannot train.",
                "Correct the name, or add it under `actions`.",
                subject=action,
                error=project.is_whole,
            )


def _word_boundaries(project: Project, parts: _Parts) -> Iterator[Finding]:
    lookups = project.training.lookups
    tables = [name for name, values in lookups.items() if any(map(UNSPACED.match, values))]
    for name, options in parts:
        reads_tables = name.startswith("Regex") and options.get("use_lookup_tables") is not False
        if tables and reads_tables and options.get("use_word_boundaries") is not False:
            message = (
                f"{name} finds the values of the lookup table {listing(tables)} only "
                "between word boundaries, and their language has none within a sentence."
            )
            yield Finding.at(
                options.place,
                "ineffective_setting",
                message,
                f"Give {name} the option `use_word_boundaries: false`.",
                f"entity:{tables[0]}",
                explains=("entity_missed",),
                also=tuple(f"entity:{table}" for table in tables[1:]),
            )
            return


def _order(parts: _Parts) -> Iterator[Finding]:
    kinds = [{name, *_COMPONENTS[name].kinds} for name, _ in parts]
    names, told = [name for name, _ in parts], set[str]()
    for at, (name, part) in enumerate(parts):
        before, after = set().union(*kinds[:at]), set().union(*kinds[at + 1 :])
        for needed in (n for n in _COMPONENTS[name].needs if n not in before | told):
            told.add(needed)
            message = f"{name} needs {needed} before it in the pipeline, so Rasa cannot train."
            fix = f"Move it below {needed}." if needed in after else f"Add {needed} above it."
            yield Finding.at(part.place, "missing_component", message, fix, "", needed, error=True)
        is_read = not {*_USE_FEATURES, "CRFEntityExtractor"}.isdisjoint(names[at + 1 :])
        if _FEATURIZER in kinds[at] and not is_read and _USE_FEATURES & before and not told:
            message = f"{name} stands below every component that reads features, so it is unused."
            yield _idle(part.place, message, "Move it above the classifier.", name)
        is_last_mapper = name == "EntitySynonymMapper" and name not in after
        if is_last_mapper and _EXTRACTOR in after - before:
            message = f"{name} stands above the entity extractors, so it maps no synonym."
            yield _idle(part.place, message, "Move it below them.", name)


def _unused_data(project: Project) -> Iterator[Finding]:
    pipeline, training = project.pipeline, project.training
    steps = (step for script in project.scripts for step in script.all_steps())
    falls_back = any(isinstance(step, Hear) and step.intent == NLU_FALLBACK for step in steps)
    tables = [*training.lookups, *training.regexes]
    labelled = [mark.entity for _, mark in training.annotations() if mark.role or mark.group]
    for is_needed, any_of, what in (
        (
            tables,
            ("RegexFeaturizer", "RegexEntityExtractor"),
            f"Nothing reads the lookup tables or patterns of {listing(tables)}",
        ),
        (
            labelled and any(m.role or m.group for m in project.domain.mappings),
            ("DIETClassifier", "CRFEntityExtractor"),
            f"Nothing learns the roles and groups of {listing(labelled)}",
        ),
        (
            falls_back and not training.examples.get(NLU_FALLBACK),
            ("FallbackClassifier",),
            f"A rule or story answers {quote(NLU_FALLBACK)}, and no message is ever taken for it",
        ),
    ):
        if is_needed and pipeline.components.isdisjoint(any_of):
            fix = f"Add {' or '.join(any_of)} to the pipeline."
            yield Finding.at(pipeline.place, "missing_component", f"{what}.", fix, "", any_of[0])
