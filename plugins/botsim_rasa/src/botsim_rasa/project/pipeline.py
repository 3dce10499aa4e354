"""What the model's configuration says about how messages are heard and answered."""

from collections.abc import Mapping

from attrs import frozen

from botsim_core import Place
from botsim_rasa.project.section import Section

# What Rasa trains where the configuration leaves the choice to it.
_DEFAULT_PIPELINE = ("DIETClassifier", "EntitySynonymMapper", "ResponseSelector")
_DEFAULT_POLICIES = ("MemoizationPolicy", "RulePolicy", "UnexpecTEDIntentPolicy", "TEDPolicy")
_TRAINED_EXTRACTORS = {"DIETClassifier", "CRFEntityExtractor", "MitieEntityExtractor"}
_MEMOIZATION = {"MemoizationPolicy", "AugmentedMemoizationPolicy"}
# The entities of pretrained extractors, with the system type of each that has one.
_PRETRAINED = {
    "Duckling": {
        "number": "integer",
        "ordinal": "ordinal",
        "amount-of-money": "money",
        "time": "date",
        "duration": "duration",
        "email": "email",
        "url": "url",
        "phone-number": "phone",
    },
    "SpacyEntityExtractor": {
        "PERSON": "person",
        "GPE": "city",
        "DATE": "date",
        "TIME": "time",
        "MONEY": "money",
        "PERCENT": "percent",
        "CARDINAL": "integer",
        "ORDINAL": "ordinal",
        "LANGUAGE": "language",
    },
}


@frozen(kw_only=True)
class Pipeline:
    language: str
    components: frozenset[str]
    policies: frozenset[str]
    # Entities that need no training data, with their system type or "".
    pretrained: Mapping[str, str]
    # Those of them that a statistical model finds.
    estimated: frozenset[str]
    # Some extractor is trained on the annotations.
    learns_entities: bool
    # A component of the project's own, which may find any entity.
    has_custom: bool
    ignores_case: bool
    # The action for a message that no policy has an answer to, or "".
    fallback_action: str
    place: Place

    @property
    def matches_patterns(self) -> bool:
        return "RegexEntityExtractor" in self.components

    @property
    def maps_synonyms(self) -> bool:
        return "EntitySynonymMapper" in self.components

    @property
    def generalises(self) -> bool:
        """Some policy answers in situations that no rule or story shows."""
        return bool(self.policies - _MEMOIZATION - {"RulePolicy", "UnexpecTEDIntentPolicy"})

    @property
    def forgets(self) -> bool:
        """Some policy can take up a story although the conversation began otherwise."""
        return self.generalises or "AugmentedMemoizationPolicy" in self.policies

    @property
    def follows_rules(self) -> bool:
        return any(policy.endswith("RulePolicy") for policy in self.policies)

    @property
    def follows_stories(self) -> bool:
        return self.generalises or bool(self.policies & _MEMOIZATION)


def read_pipeline(config: Section) -> Pipeline:
    components = _parts(config, "pipeline", _DEFAULT_PIPELINE)
    policies = _parts(config, "policies", _DEFAULT_POLICIES)
    pretrained: dict[str, str] = {}
    estimated: set[str] = set()
    for name, options in components.items():
        for extractor, types in _PRETRAINED.items():
            if name.startswith(extractor):
                dimensions = options.texts("dimensions") or tuple(types)
                pretrained.update((entity, types.get(entity, "")) for entity in dimensions)
                estimated.update(() if extractor == "Duckling" else dimensions)
    nothing = config.section(None)
    rules = policies.get("RulePolicy", nothing)
    fallback = rules.text("core_fallback_action_name") or "action_default_fallback"
    regexes = components.get("RegexEntityExtractor", nothing)
    return Pipeline(
        language=config.text("language") or "en",
        components=frozenset(components),
        policies=frozenset(policies),
        pretrained=pretrained,
        estimated=frozenset(estimated),
        learns_entities=any(
            name in _TRAINED_EXTRACTORS and options.flag("entity_recognition", default=True)
            for name, options in components.items()
        ),
        has_custom=any("." in name for name in components),
        ignores_case=not regexes.flag("case_sensitive", default=False),
        fallback_action=fallback if rules.flag("enable_fallback_prediction", default=True) else "",
        place=config.place,
    )


def _parts(config: Section, key: str, default: tuple[str, ...]) -> dict[str, Section]:
    return dict(listed(config, key)) or dict.fromkeys(default, config.section(None))


def listed(config: Section, key: str) -> list[tuple[str, Section]]:
    """Return the components or the policies that the configuration names, in their order."""
    parts = [] if isinstance(config.get(key), str) else config.sections(key)
    names = [part.text("name", required=True) for part in parts]
    plain = [name.rpartition(".")[2] if name.startswith("rasa.") else name for name in names]
    return [(name, part.named(name)) for name, part in zip(plain, parts, strict=True)]
