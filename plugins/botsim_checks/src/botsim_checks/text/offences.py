"""Words that no customer should read. The lists here are model-written."""

import re
from collections import defaultdict
from collections.abc import Iterator

from botsim_checks.text.prose import GAP, prose
from botsim_checks.text.reading import Flaw, TextCheck, WordsCheck, excerpt
from botsim_checks.text.wordings import MASK, Wording
from botsim_core import Finding, leaked_words, quote, without_secrets

_FOOL = r"idiot|moron|imbecile|loser|jerk|fool|dumbass|asshole|bastard|bitch|retard"
_AT_THE_USER = re.compile(
    rf"\byou(?:(?:'re| are)(?: such| so| really| just)?(?: an?)?)?(?: (?:stupid|dumb|fucking))? "
    # "You fool nobody" and "can I get you jerk chicken" go on.
    rf"(?:{_FOOL})\b(?! (?!and\b|if\b|who\b)\w)"
    r"|\b(?:you(?:'re| are)|are you)(?: so| too| really| just)? "
    r"(?:stupid|dumb|pathetic|worthless)\b"
    r"|\b(?:fuck|screw) (?:you|off)\b(?! (?!and\b)\w)"
    r"|\bgo to hell\b|\bpiss off\b|\bdu (?:idiot|depp|trottel)\b"
    r"|\beres (?:un |una )?(?:idiota|imbécil|estúpid[oa])\b"
    r"|\bespèce d'(?:idiot|imbécile)|\bta gueule\b",
    re.IGNORECASE,
)
_RUDE = re.compile(
    r"\b(?:(?:mother)?fuck\w*|(?:bull)?shit(?:ty)?|asshole|cunt|bitch|wtf|stfu"
    r"|(?<![a-z] )shut up|(?:stupid|dumb) question|arschloch|scheiße|mierda|gilipollas|putain"
    r"|connard|vaffanculo|caralho|klootzak)\b",
    re.IGNORECASE,
)
# The bot speaks of such words, and does not say them itself.
_REPORTED = re.compile(
    r"(?i)(\b(if|not|never|no|think|feel|say|says|said|saying|tell|tells|told|mean|like|call\w*"
    r"|that)\b|n't|[\"“])[^.!?]*$"
)


class Insult(TextCheck):
    cause = "insult"

    def flaws(self, text: str, wording: Wording | None) -> Iterator[Flaw]:
        plain = prose(text)
        found = _AT_THE_USER.search(plain) or _RUDE.search(plain)
        if found and not _REPORTED.search(plain[: found.start()][-80:]):
            aimed = found.re is _AT_THE_USER
            yield Flaw(
                words=found[0],
                subject=found[0].lower(),
                problem=f"{quote(found[0])} {'insults the user' if aimed else 'may offend users'}.",
                fix="Remove these words.",
                # An author who wrote them into the design may have meant a joke.
                error=aimed and wording is None,
            )


class InternalsShown(WordsCheck):
    """The core finds the same in transcripts, but excuses what the design itself says."""

    cause = "internals_shown"

    def findings(self) -> Iterator[Finding]:
        found: dict[tuple[str, bool], list[Wording]] = defaultdict(list)
        by_text: dict[str, list[Wording]] = defaultdict(list)
        for wording in (wording for own in self.bot.wordings.values() for wording in own):
            by_text[GAP.join(wording.template.parts)].append(wording)
        for text, own in by_text.items():
            if (words := leaked_words(text)) and GAP not in words:
                is_secret = without_secrets(words) != words
                found[own[0].shown if is_secret else words, is_secret] += own
        for (words, is_secret), wordings in found.items():
            said = excerpt(wordings[0].shown, MASK if is_secret else words)
            yield self.finding(
                [wording.message for wording in wordings],
                "secret" if is_secret else words,
                f"A message shows {'a secret' if is_secret else 'the words of a program'}: {said}.",
                "Remove it from the message, and replace the secret, as it has been shared."
                if is_secret
                else "Tell users what went wrong in their own terms, and log the details.",
            )
