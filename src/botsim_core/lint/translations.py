"""The check `missing_translation`, which compares the designs of an export's languages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from botsim_core.api.element import Element, Kind
from botsim_core.api.finding import Finding
from botsim_core.design.index import Index
from botsim_core.lint.translation_gaps import Gap, Wording, gaps, placeholders
from botsim_core.text.language_codes import joined, root_of
from botsim_core.text.words import counted, quote

CAUSE = "missing_translation"
# The element of the one finding of a language that lacks most of the bot.
WHOLE_LANGUAGE = Kind.DESIGN.of("translation")
_VOCABULARY = (Kind.INTENT, Kind.ENTITY)
_QUOTED = 3


class Translations:
    """Finds what each of the `tested` languages lacks. `indexes` has them all, the default first.

    With `folds`, a language that lacks over half of the bot gets one finding for all of that.
    """

    def __init__(self, indexes: Mapping[str, Index], tested: Sequence[str], *, folds: bool) -> None:
        self._wordings = {code: Wording(index) for code, index in indexes.items()}
        self._default = next(iter(self._wordings.values()))
        self._gaps = {code: self._gaps_of(self._wordings[code]) for code in tested}
        self._folded = [code for code in tested if folds and self._is_hardly_translated(code)]
        # By element and subject, the languages that lack it and have a finding of their own for it.
        self._lacking: dict[tuple[str, str], list[str]] = defaultdict(list)
        for code in (code for code in tested if code not in self._folded):
            for gap in self._gaps[code]:
                self._lacking[gap.element, gap.subject].append(code)

    def _gaps_of(self, own: Wording) -> list[Gap]:
        """A part that several other languages have is quoted from the first."""
        found: dict[str, Gap] = {}
        for other in self._wordings.values():
            for gap in gaps(own, other) if other is not own else ():
                found.setdefault(gap.element, gap)
        return list(found.values())

    def _lacks_wholly(self, code: str) -> list[Gap]:
        return [gap for gap in self._gaps[code] if gap.whole and not gap.unused]

    def _is_hardly_translated(self, code: str) -> bool:
        return len(self._lacks_wholly(code)) > len(self._wordings[code].parts)

    def added_to(self, lint: Sequence[Finding], code: str) -> tuple[Finding, ...]:
        """Return a language's findings with those of this check, less what these explain."""
        own = self._gaps[code]
        empty = {gap.element for gap in own if gap.whole}

        def follows(finding: Finding) -> bool:
            if finding.element not in empty or finding.severity == "error":
                return False
            is_vocabulary = Element(finding.element).kind in _VOCABULARY
            return is_vocabulary or finding.cause in (CAUSE, "silent")

        if code in self._folded:
            found = [self._whole_language(code)]
        else:
            found = [self._finding(gap, code) for gap in own if not gap.unused]
            # A misspelt placeholder is lacking too, and has a finding that says how to write it.
            known = {f.element for f in lint if f.cause == "unfilled_placeholder"}
            differing = {(f.element, f.subject): f for f in self._placeholders(code)}
            found += (f for f in differing.values() if f.element not in known)
        return (*(finding for finding in lint if not follows(finding)), *found)

    def _place(self, element: str, code: str, source: str) -> str:
        own, other = self._wordings[code].index, self._wordings[source].index
        return str((own if own.part(element) else other).place(element))

    def _finding(self, gap: Gap, code: str) -> Finding:
        codes = joined(map(quote, self._lacking[gap.element, gap.subject]))
        is_message = not gap.subject and Element(gap.element).kind not in _VOCABULARY
        return Finding.at(
            self._place(gap.element, code, gap.source),
            CAUSE,
            f"{gap.what} exists in {quote(gap.source)}, but is missing in {codes}.",
            f"Add it in {codes}.",
            gap.element,
            gap.subject,
            explains=("silent",) if is_message else (),
            also=gap.also,
        )

    def _whole_language(self, code: str) -> Finding:
        """A locale that only lacks what its language lacks has the same finding."""
        name = root_of(code) if root_of(code) in self._folded else code
        lacking = self._lacks_wholly(name)
        total = len(lacking) + len(self._wordings[name].parts)
        used = [gap for gap in self._gaps[code] if not gap.unused]
        examples = " ".join(
            f"{gap.what} exists in {quote(gap.source)}." for gap in lacking[:_QUOTED]
        )
        return Finding.at(
            f"language {name}",
            CAUSE,
            f"The bot is hardly translated into {quote(name)}, which lacks {len(lacking)} of its "
            f"{counted(total, 'part')} with words. {examples}",
            f"Translate the bot into {quote(name)}, or take it out of its languages.",
            WHOLE_LANGUAGE,
            name,
            explains=("silent",),
            also=tuple(element for gap in used for element in (gap.element, *gap.also)),
        )

    def _placeholders(self, code: str) -> Iterator[Finding]:
        """Hold each translation to the default. What it adds, the default may as well lack."""
        default, own = self._default, self._wordings[code]
        for other in self._wordings.values() if own is default else (own,):
            gapped = {gap.element for c in (code, other.code) for gap in self._gaps.get(c, ())}
            for owner in default.messages if other is not default else ():
                due, shown = placeholders(default, owner), placeholders(other, owner)
                if due is None or shown is None or owner in gapped:
                    continue
                lacking = [slot for slot in due if slot not in shown]
                if lacking and own is not default:
                    yield from (self._placeholder(owner, s, other, default) for s in lacking)
                elif not lacking:
                    surplus = (slot for slot in shown if slot not in due)
                    yield from (self._placeholder(owner, s, default, other) for s in surplus)

    def _placeholder(self, owner: str, slot: str, lacks: Wording, has: Wording) -> Finding:
        name, text = (placeholders(has, owner) or {})[slot]
        instead = next(t.source for message in lacks.messages[owner] for t in message.templates)
        return Finding.at(
            self._place(owner, lacks.code, has.code),
            CAUSE,
            f"{quote(instead)} in {quote(lacks.code)} lacks the placeholder {{{name}}}, which "
            f"{quote(has.code)} has: {quote(text)}.",
            f"Put {{{name}}} into the message in {quote(lacks.code)}, or take it out in "
            f"{quote(has.code)}.",
            owner,
            slot,
        )
