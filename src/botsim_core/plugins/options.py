"""The settings of built-in components, kept apart so that listing them imports nothing heavy."""

from attrs import field, frozen
from attrs.validators import ge, le


@frozen(kw_only=True)
class HtmlOptions:
    """The options of the reporter `html`."""

    app: bool = False
    """Word the advice for a reader who has the web app, and no command line or run folder."""


@frozen(kw_only=True)
class FuzzyOptions:
    threshold: float = field(default=0.5, validator=[ge(0.0), le(1.0)])
    """A message that scores below this matches no message of the design."""
    margin: float = field(default=0.05, validator=[ge(0.0), le(1.0)])
    """Scores that are closer than this do not tell two designed messages apart."""
