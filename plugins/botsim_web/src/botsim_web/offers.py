"""What a web user may set. Whatever is not listed here or by the operator is refused.

An option of any component may be a path, a Python target, a model, a variable or an address, and
nothing tells which. So none is open until it is named.
"""

import os
import re
from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import Any, get_args

import attrs
from attrs import frozen

from botsim_core import BotsimError, Demo, Pipeline, Platform, installed_components, name_hint
from botsim_web.checks import switchable
from botsim_web.config import Config, Kind, Offer
from botsim_web.errors import Forbidden
from botsim_web.fields import FIELDS, HARD_USERS

KINDS: tuple[Kind, ...] = get_args(Kind)
# The core's own, which need no model. It loads first, so no plugin can take these names.
_BUILT_IN: dict[Kind, str] = {
    "nlu": "fuzzy",
    "nlg": "template",
    "paraphraser": "rules",
    "user": "agenda",
}
# What `allow_models` offers. A model that plays the user may be a paid service, so that is not.
_MODELS: tuple[Kind, ...] = ("nlu", "nlg", "paraphraser", "embedder")
# Options that only pick a part of the export.
_PARTS = {
    "agentforce": ("bot", "version"),
    "clara": ("language",),
    "dialogflow-cx": ("language",),
    "dialogflow-es": ("language",),
    "einstein": ("bot", "version"),
    "original": ("language",),
    "rasa": ("rasa_version",),
}
_WORD = re.compile(r"[\w-]{1,80}|[0-9]{1,3}(\.[0-9]{1,3}){1,2}")
_TEXT = 2000


@frozen(kw_only=True)
class Grant:
    """A user's settings, turned into what a job runs with."""

    flags: dict[str, Any] = attrs.field(repr=False)
    # The variables that the job gets. None: it uses nothing that the operator allowed.
    env: tuple[str, ...] | None


def pipeline_of(flags: Mapping[str, Any]) -> Pipeline:
    """Return a pipeline that takes no notice of a `botsim.toml` in the working folder."""
    return Pipeline(config=os.devnull, settings=flags)


def is_word(text: object) -> bool:
    """Whether it is a name, a code or a version, and so no path or address."""
    return isinstance(text, str) and bool(_WORD.fullmatch(text))


def parts_chosen(platform: str, options: object) -> dict[str, str]:
    """Return those of a parser's options that any web user could have set."""
    given = options if isinstance(options, Mapping) else {}
    names = (name for name in _PARTS.get(platform, ()) if name in given)
    return {name: str(given[name]) for name in names if _WORD.fullmatch(str(given[name]))}


class Offers:
    """The installed components, and which of them web users may choose."""

    def __init__(self, config: Config) -> None:
        self.installed = installed_components()
        for kind in KINDS:
            self.installed.setdefault(kind, {})
        limited = attrs.evolve(FIELDS["run.episodes"], most=config.limits.episodes)
        self._fields = FIELDS | {"run.episodes": limited}
        self._env = config.env
        self._base = {
            f"{section}.{key}": value
            for section, table in config.settings.items()
            for key, value in table.items()
        }
        if section := next((kind for kind in KINDS if kind in config.settings), None):
            raise BotsimError(f"settings.{section}: offer a component under [[offers]] instead.")
        self._defaults = pipeline_of(self._base).read_settings()
        self.checks = list(switchable(self.installed, self._defaults.checks.disabled))
        self._standard = [
            *(Offer(kind="parser", name=n, open=_PARTS.get(n, ())) for n in self.platforms),
            *(Offer(kind=kind, name=name) for kind, name in _BUILT_IN.items()),
        ]
        models = [
            Offer(kind=kind, name=name)
            for kind in _MODELS
            for name, component in self.installed[kind].items()
            if config.allow_models and name != _BUILT_IN.get(kind) and not component.opt_in
        ]
        labels = [(offer.kind, offer.label or offer.name) for offer in config.offers]
        for offer, label in zip(config.offers, labels, strict=True):
            self._check(offer)
            if labels.count(label) > 1:
                raise BotsimError(f"offers: two are called {label[1]!r}. Give each its own label.")
        self._offers = {
            (offer.kind, offer.label or offer.name): offer
            for offer in (*self._standard, *models, *config.offers)
        }

    @property
    def platforms(self) -> dict[str, Platform]:
        return {n: p for n, p in self.installed["parser"].items() if isinstance(p, Platform)}

    def demo(self, platform: str) -> Demo:
        demos = {name: p.demo for name, p in self.platforms.items() if p.demo}
        if platform not in demos:
            raise BotsimError(
                f"No demo named {platform!r} is installed. {name_hint(platform, demos)}"
            )
        return demos[platform]

    def _check(self, offer: Offer) -> None:
        known = self.installed[offer.kind]
        if offer.name not in known:
            raise BotsimError(
                f"offers: no {offer.kind} named {offer.name!r} is installed. "
                + name_hint(offer.name, known)
            )
        fields = attrs.fields_dict(known[offer.name].options)
        for option in (*offer.options, *offer.open):
            if option not in fields:
                raise BotsimError(
                    f"offers: the {offer.kind} {offer.name!r} has no option {option!r}. "
                    + name_hint(option, fields)
                )
            if option in offer.open and not fields[option].repr:
                raise BotsimError(
                    f"offers: {offer.name}'s option {option!r} may hold a secret, and a user's "
                    "settings are stored. Set it under options."
                )

    def described(self) -> Iterator[dict[str, Any]]:
        """Yield each offer, and then what is installed but not offered. No option's value."""
        offered = {(offer.kind, offer.name) for offer in self._offers.values()}
        listed = [(label, offer, True) for (_, label), offer in self._offers.items()]
        listed += [
            (name, Offer(kind=kind, name=name), False)
            for kind in KINDS
            for name in self.installed[kind]
            if (kind, name) not in offered
        ]
        for label, offer, allowed in listed:
            yield {
                "kind": offer.kind,
                "name": label,
                "summary": self.installed[offer.kind][offer.name].summary,
                "allowed": allowed,
                "open": offer.open,
            }

    def open_settings(self) -> dict[str, dict[str, Any]]:
        """Describe the numbers and switches, each with the value that it has on this server."""
        return {
            key: attrs.asdict(field) | {"default": attrgetter(key)(self._defaults)}
            for key, field in self._fields.items()
        }

    def grant(self, settings: Mapping[str, Any], demo: str | None = None) -> Grant:
        """Check a user's dotted settings. `demo` names the platform whose demo they are for."""
        chosen = {
            kind: self._chosen(kind, settings[f"{kind}.name"])
            for kind in KINDS
            if f"{kind}.name" in settings
        }
        flags = dict(self._base)
        if demo:
            own = {"parser.name": demo, **self.demo(demo).settings}
            flags |= {k: v for k, v in own.items() if k.partition(".")[0] not in chosen}
        for kind, offer in chosen.items():
            options = {**offer.options, "name": offer.name}
            flags |= {f"{kind}.{option}": value for option, value in options.items()}
        open_ = {f"{o.kind}.{option}": o for o in chosen.values() for option in o.open}
        for key, value in settings.items():
            if key not in (f"{kind}.name" for kind in chosen):
                flags[key] = self._value(key, value, open_.get(key))
        allowed = [offer for offer in chosen.values() if offer not in self._standard]
        env = (*self._env, *(name for offer in allowed for name in offer.env))
        return Grant(flags=flags, env=env if allowed or env else None)

    def check(self, settings: Mapping[str, Any]) -> None:
        """Refuse settings that are not allowed, or that the core would not take."""
        pipeline_of(self.grant(settings).flags).read_settings()

    def _chosen(self, kind: Kind, label: object) -> Offer:
        if isinstance(label, str) and (offer := self._offers.get((kind, label))):
            return offer
        labels = [name for own, name in self._offers if own == kind]
        raise Forbidden(
            f"The {kind} {label!r:.80} is not offered on this server, whose operator can allow it. "
            + (name_hint(str(label), labels) if labels else "")
        )

    def _switched_off(self, names: object) -> list[str]:
        """What the operator has switched off stays so."""
        if not isinstance(names, list) or not all(map(is_word, names)):
            raise BotsimError("checks.disabled must be a list of the names of checks.")
        known = [check["name"] for check in self.checks]
        for name in names:
            if name in self.installed["check"] and name not in known:
                raise Forbidden(f"The check {name!r} cannot be switched off.")
            if name not in known:
                raise BotsimError(f"No check named {name!r} is installed. {name_hint(name, known)}")
        return list(dict.fromkeys([*self._defaults.checks.disabled, *names]))

    def _value(self, key: str, value: Any, offer: Offer | None) -> Any:
        if field := self._fields.get(key):
            if field.kind == "switch":
                if not isinstance(value, bool):
                    raise BotsimError(f"{key} must be true or false.")
            elif type(value) not in (int, float) or not field.least <= value <= field.most:
                raise BotsimError(f"{key} must be a number from {field.least} to {field.most}.")
        elif key == "run.languages":
            if not all(map(is_word, value if isinstance(value, list) else [value])):
                raise BotsimError(f"{key} must be a list of language codes.")
        elif key == "policy.rules":
            if not isinstance(value, list) or any(str(name) not in HARD_USERS for name in value):
                raise Forbidden(
                    f"{key} must be a list of {', '.join(HARD_USERS)}. Only the server's operator "
                    "can switch on another rule."
                )
            return list(dict.fromkeys([*self._defaults.policy.rules, *value]))
        elif key == "run.only":
            is_texts = isinstance(value, list) and all(isinstance(name, str) for name in value)
            if not is_texts or len("".join(value)) > _TEXT:
                raise BotsimError(f"{key} must be a list of names, of {_TEXT} characters at most.")
        elif key == "checks.disabled":
            return self._switched_off(value)
        elif offer is None:
            raise Forbidden(
                f"{key!r:.80} cannot be set from the web, unless the operator opens it."
            )
        elif offer in self._standard:
            if not is_word(value):
                raise BotsimError(f"{key} must be a name of letters, digits, _ and -.")
        elif not isinstance(value, str | int | float) or len(str(value)) > _TEXT:
            raise BotsimError(f"{key} must be a number, true, false, or text of {_TEXT} at most.")
        elif "${" in str(value):
            raise Forbidden(f"{key} may not cite an environment variable.")
        return value
