"""What the Checks view says: which checks ran, what each found, and which were switched off."""

import re
from collections import Counter
from typing import Any

from botsim_core.api.manifest import Manifest
from botsim_core.api.summary import Summary
from botsim_core.plugins.registry import Registry
from botsim_core.text.labels import cause_label
from botsim_core.text.language_codes import joined

# A clause that names a flag of the command line.
_FLAG = re.compile(r",[^,.]*--[a-z][^,.]*| (?:of|in|from) --[a-z-]+")
_BUILT_IN = {"crashes": "crashes", "conformance": "replies that depart from the design"}


def switched_off(manifest: Manifest) -> list[str]:
    return [cause_label(name) for name in manifest.settings.get("checks", {}).get("disabled", ())]


def check_rows(manifest: Manifest, summary: Summary, *, app: bool) -> list[dict[str, Any]]:
    """Those that found something come first. Lint and the core's two checks are one row."""
    registry = Registry.discover(manifest.settings.get("plugins", {}).get("disabled", ()))
    about = {check.name: check.summary for check in registry.of_kind("check")}
    if app:
        about = {name: _FLAG.sub("", text) for name, text in about.items()}
    ran = [words for name, words in _BUILT_IN.items() if name in summary.checks]
    ran += [] if summary.migration or not manifest.source else ["faults that the export shows"]
    about[""] = f"They look for {joined(ran)}." if ran else ""
    own = [name for name in summary.checks if name not in _BUILT_IN]
    opened = (finding for finding in summary.findings if finding.accepted is None)
    found = Counter((f.check if f.check in own else "", f.severity) for f in opened)
    rows = [
        {"check": name, "title": cause_label(name), "about": about.get(name, "")}
        | {"errors": found[name, "error"], "warnings": found[name, "warning"]}
        for name in ("", *own)
    ]
    return [rows[0], *sorted(rows[1:], key=lambda row: (-row["errors"], -row["warnings"]))]
