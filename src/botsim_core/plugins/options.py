"""The settings of built-in components, kept apart so that listing them imports nothing heavy."""

from attrs import field, frozen
from attrs.validators import ge, le


@frozen(kw_only=True)
class HtmlOptions:
    """With `app`, the reader has the web app, and no command line or run folder."""

    app: bool = False


@frozen(kw_only=True)
class FuzzyOptions:
    threshold: float = field(default=0.5, validator=[ge(0.0), le(1.0)])
    margin: float = field(default=0.05, validator=[ge(0.0), le(1.0)])
