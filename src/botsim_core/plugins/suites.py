"""Sharing the files of `run.tests` among the checks that read them.

A platform's plugin may bring a suite for that platform's own test format. It says so with the
attribute `platform_only`, and serves beside the general suite, never in its place: rules that lie
among its files would otherwise go unread.
"""

from collections.abc import Mapping
from pathlib import Path

from botsim_core.api.errors import BotsimError
from botsim_core.api.suite import SuiteCheck


def is_general_suite(check: object) -> bool:
    return isinstance(check, SuiteCheck) and not getattr(check, "platform_only", False)


def idle_suites(checks: Mapping[str, object], tests: Mapping[str, Path]) -> list[str]:
    """Return the suites that a run leaves out. Refuse a path from which no suite reads a file."""
    suites = {name: check for name, check in checks.items() if isinstance(check, SuiteCheck)}
    if not tests:
        return list(suites)
    if not any(map(is_general_suite, suites.values())):
        raise BotsimError(
            "run.tests names rules or tests, and no check that is switched on can read them. "
            "Install the plugin botsim-suites, and leave its check `tests` out of checks.disabled."
        )
    files = {name: [file.absolute() for file in check.files()] for name, check in suites.items()}
    read = {above.resolve() for own in files.values() for f in own for above in (f, *f.parents)}
    for name, path in tests.items():
        if path.resolve() not in read:
            ordered = sorted(suites.values(), key=is_general_suite, reverse=True)
            formats = "; ".join(filter(None, (getattr(check, "formats", "") for check in ordered)))
            known = f" BotSIM reads {formats}." if formats else ""
            raise BotsimError(f"{name} holds no rules or tests.{known}", setting="run.tests")
    return [name for name, check in suites.items() if not (files[name] or is_general_suite(check))]
