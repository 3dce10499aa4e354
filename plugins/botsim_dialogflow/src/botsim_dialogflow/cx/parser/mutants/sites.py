"""The files of an export, as places at which faults are planted."""

from botsim_core import MutationSite, edit_json
from botsim_dialogflow.cx.location import find_root


def site_in(file: str, label: object, element: str) -> MutationSite:
    """`file` is relative to the export's root."""
    root = MutationSite(edit=lambda copy: edit_json(find_root(copy) / file))
    return root.at(label=label, elements=[element])
