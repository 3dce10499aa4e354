"""Reading rules and events from YAML that the schema has passed."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

from attrs import evolve

from botsim_core import (
    BotsimError,
    Case,
    YamlMap,
    pattern_error,
)
from botsim_suites.bot import Bot
from botsim_suites.data import listed, scalar_text
from botsim_suites.rules.events import Event
from botsim_suites.rules.expressions import Expression
from botsim_suites.rules.phrases import pattern_of
from botsim_suites.rules.rule import Demand, Rule
from botsim_suites.rules.values import Values

_DEMANDS: tuple[Demand, ...] = get_args(Demand)
_WORDED = ("says", "user_says", "button")


def read_rule(data: YamlMap, file: str, language: str, digest: str, bot: Bot) -> Rule:
    where, name = f"{file}:{data.line}", str(data["name"])
    demand = _demand(data, where)
    sources = {key: data[key] for key in ("when", demand) if key in data and key != "within"}
    events = {key: read_event(source, file, bot) for key, source in sources.items()}
    event, when = events.get(demand, Event()), events.get("when")
    if when is None and demand in ("always", "never"):
        when = event.place()
    codes = _languages_of(sources.values(), language, bot)
    if "language" in data:
        codes = {bot.code(language) or language}
    if codes is not None and not codes:
        raise BotsimError(f"{where}: the rule has no one language in which it gives all its words.")
    limits: Mapping[str, Any] = data.get("within", {})
    occasion = when or (event if demand == "never_twice" else None)
    if demand == "never" and event.user_says and event.is_of_the_bot:
        occasion = evolve(occasion or Event(), user_says=event.user_says)
    unseen = "the client does not tell what the rule is about"
    valued = [*event.slots, *event.args]
    filled = f" while {' or '.join(valued)} had a value" if valued else ""
    reason = f"no conversation showed that {occasion}{filled}, or {unseen}"
    return Rule(
        case=Case(
            id=f"rule:{name}",
            name=name,
            where=where,
            languages=tuple(sorted(filter(None, codes or ()))),
            reason=reason if occasion else f"no conversation had such values, or {unseen}",
            digest=digest,
        ),
        demand=demand,
        event=event,
        when=when,
        turns=limits.get("turns"),
        seconds=limits.get("seconds"),
        per=Expression(data["per"], f"{file}:{data.lines['per']}") if "per" in data else None,
        fix=data.get("fix", ""),
    )


def _demand(data: YamlMap, where: str) -> Demand:
    """The schema could say all this too, but not in words that help."""
    found = [key for key in _DEMANDS if key in data]
    if "within" in found and {"after", "then"}.intersection(found):
        found.remove("within")
    limits, problem = data.get("within", {}), ""
    if len(found) != 1:
        problem = f"a rule needs exactly one of {', '.join(_DEMANDS)}"
    elif found[0] in ("after", "then") and "when" not in data:
        problem = f"`{found[0]}` needs a `when`"
    elif found[0] == "within" and "turns" in limits and "when" not in data:
        problem = "`within` needs a `when`, which says how the task begins"
    elif found[0] == "never_twice" and "when" in data:
        problem = "`never_twice` takes no `when`: name all under `never_twice`"
    elif found[0] == "after" and "seconds" in limits:
        problem = "with `after`, `within` takes only turns"
    elif "per" in data and found[0] != "never_twice":
        problem = "`per` goes only with `never_twice`"
    if problem:
        raise BotsimError(f"{where}: {problem}.")
    return found[0]


def read_event(data: YamlMap, file: str, bot: Bot) -> Event:
    """Words are those of the bot's present language."""

    def where(key: str, within: YamlMap = data) -> str:
        return f"{file}:{within.lines.get(key, within.line)}"

    def phrases(key: str) -> tuple[str, ...]:
        value = data.get(key)
        tables = value if isinstance(value, Mapping) else {bot.language: value}
        for code, own in tables.items():
            if not isinstance(code, str) or bot.code(code) is None:
                known = ", ".join(bot.offered) or bot.language
                raise BotsimError(
                    f"{where(key)}: the bot has no language {code!r}. It has {known}."
                )
            for pattern in filter(None, map(pattern_of, _texts(own))):
                if problem := pattern_error(pattern):
                    raise BotsimError(f"{where(key)}: {problem}")
        own = (texts for code, texts in tables.items() if bot.code(code) in bot.codes)
        return tuple(_texts(next(own, next(iter(tables.values())))))

    def names(key: str, kind: str) -> tuple[str, ...]:
        return tuple(bot.name(kind, name, where(key)) for name in _texts(data.get(key)))

    def slot(name: str) -> str:
        head, dot, rest = (name, "", "") if bot.find("slot", name) else name.partition(".")
        return bot.name("slot", head, where(name, data["slots"])) + dot + rest

    def values(key: str) -> Iterator[tuple[str, Values]]:
        for name, value in data.get(key, {}).items():
            own = Values.read(value)
            if own.least is not None and own.most is not None and own.least > own.most:
                raise BotsimError(f"{where(name, data[key])}: `min` is greater than `max`.")
            yield str(name), own

    condition = Expression(data["if"], where("if")) if "if" in data else None
    for kind, name in condition.names() if condition else ():
        if (own := bot.name(kind, name, where("if"))) != name:
            raise BotsimError(f"{where('if')}: an expression needs the exact name, {own!r}.")
    nodes = names("node", "node")
    answers = [each for each in map(bot.agreeing, phrases("user_says")) if each]
    return Event(
        says=phrases("says"),
        user_says=phrases("user_says"),
        button=phrases("button"),
        intent=names("intent", "intent"),
        node=nodes,
        asks=names("asks", "question"),
        call=names("call", "call"),
        slots={slot(name): own for name, own in values("slots")},
        args=dict(values("args")),
        turn=data.get("turn"),
        condition=condition,
        traced=frozenset(name for node in nodes for name in bot.traced_names(node)),
        truths=tuple(truth for truth, _, _ in answers),
        intents=frozenset(name for _, owners, _ in answers for name in owners),
        synonyms=tuple(synonym for _, _, own in answers for synonym in own),
        waits=all(map(bot.may_wait_at, nodes)),
    )


def _texts(value: Any) -> list[str]:
    return [scalar_text(item) for item in listed(value)]


def _languages_of(events: Iterable[YamlMap], language: str, bot: Bot) -> set[str] | None:
    """Return the languages for which all the events have words, or None if they need none."""
    found: set[str] | None = None
    for value in (event[key] for event in events for key in _WORDED if key in event):
        codes = value if isinstance(value, Mapping) else [language]
        own = {bot.code(code) or code for code in codes}
        found = own if found is None else found & own
    return found
