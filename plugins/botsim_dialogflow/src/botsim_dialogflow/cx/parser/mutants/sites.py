"""The files of an export, as places at which faults are planted."""

from botsim_core import MutationSite, edit_json
from botsim_dialogflow.cx.location import find_root

# Whatever changes the course of a conversation may show as any of these.
ASTRAY = ("wrong_route", "dead_end", "loop", "silent", "wrong_message")


def site_in(file: str, label: object, element: str) -> MutationSite:
    """`file` is relative to the export's root."""
    root = MutationSite(edit=lambda copy: edit_json(find_root(copy) / file))
    return root.at(label=label, elements=[element])
