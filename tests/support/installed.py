"""What a reader of the manual has installed: the README's install, and what the page has added.

The tests' environment has every plugin. In place of a new environment for each page, the entry
points of the others are hidden, which is all that BotSIM sees of a plugin.
"""

import re
from importlib import metadata

from manual import ROOT

from botsim_core.plugins.compatibility import CORE

PLUGIN = re.compile(r"(?:\./(?:botsim/)?)?plugins/(\w+)/?(?:\[([\w,]+)\])?")
# An extra brings libraries and no entry point, so what needs one is listed here.
NEEDS_EXTRA = {
    r"^dialogflow export|(--client |client\.name=)dialogflow-": "botsim-dialogflow[live]",
    r"engine=ctranslate2": "botsim-neural[fast]",
}


class Install:
    def __init__(self, monkeypatch):
        self.packages = {CORE}
        self.pip(["install", *(ROOT / "requirements.txt").read_text().split()])
        everything = metadata.entry_points(group="botsim")
        real = metadata.entry_points

        def entry_points(**wanted):
            if wanted.get("group") != "botsim":
                return real(**wanted)
            return metadata.EntryPoints(p for p in everything if p.dist.name in self.packages)

        monkeypatch.setattr(metadata, "entry_points", entry_points)

    def pip(self, args):
        for found in filter(None, map(PLUGIN.fullmatch, args if args[0] == "install" else ())):
            name = found[1].replace("_", "-")
            self.packages |= {name, *(f"{name}[{extra}]" for extra in (found[2] or "").split(","))}

    def check_extras(self, command):
        for pattern, extra in NEEDS_EXTRA.items():
            assert extra in self.packages or not re.search(pattern, command), f"Install {extra}."
