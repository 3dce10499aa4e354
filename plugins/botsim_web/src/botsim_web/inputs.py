"""What a team brings to a job beside the export: rules and tests, logs, and confirmed labels."""

import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from attrs import evolve

from botsim_core import BotsimError
from botsim_web import labels
from botsim_web.db.tables import Project, RunRow, Upload
from botsim_web.errors import Conflict
from botsim_web.offers import Offers
from botsim_web.store import Store
from botsim_web.team_tests import TeamTests
from botsim_web.worker import Order

# The other jobs read only the export or the results, and an outdated test must not stop them.
_USING = ("check", "run", "goals", "simulate", "audit", "study", "explore")
_MOST_LOGS = 100


def lacking(offers: Offers) -> dict[str, str]:
    """Return for each feature why this server cannot offer it, or "" if it can."""
    checks = offers.installed["check"]
    needs = {
        "tests": ("tests" in checks, "Rules and tests need the plugin botsim-suites"),
        "logs": ("logs" in checks, "Logs need the plugin botsim-suites"),
        "intents": (find_spec("sklearn"), 'Intent health needs BotSIM\'s extra "emulation"'),
    }
    advice = ", which is not installed on this server. Ask its operator to install it."
    return {name: "" if has else text + advice for name, (has, text) in needs.items()}


def require(offers: Offers, feature: str) -> None:
    if problem := lacking(offers)[feature]:
        raise Conflict(problem)


def chosen_logs(store: Store, project: Project, ids: Sequence[str]) -> list[dict[str, Any]]:
    """Return all that a job needs to know of them, which then outlasts their deletion."""
    if len(ids) > _MOST_LOGS:
        raise BotsimError(f"Choose up to {_MOST_LOGS} logs. A zip may hold any number of files.")
    uploads = [store.get(Upload, id) for id in dict.fromkeys(ids)]
    if odd := next((u for u in uploads if (u.project_id, u.kind) != (project.id, "logs")), None):
        raise BotsimError(f"This bot has no log with the id {odd.id!r}.")
    return [{"id": u.id, "name": u.name, "speakers": u.speakers or {}} for u in uploads]


def with_inputs(store: Store, row: RunRow, order: Order) -> Order:
    """Give an order its run's inputs. The caller holds the store's lock."""
    if row.inputs is None or order.kind not in _USING or row.settings.get("run.migration"):
        return order
    copy = store.folder(row) / "inputs"
    if not copy.exists():
        # The run keeps to this copy, so it can be resumed however the bot's own have changed.
        with store.scratch_folder() as scratch:
            (draft := scratch / "inputs").mkdir()
            tests, own = TeamTests(store, row.project), labels.labels_of(store, row.project_id)
            if row.inputs.get("tests") and tests.names():
                tests.copy_to(draft / "tests")
            if row.inputs.get("confirmed") and own:
                labels.write_sheet(own, draft / "confirmed words.json")
            # An audit's verdict rests on the rules, and not on the labels.
            has = {"tests": tests.names(), "confirmed": row.origin == "web" and own}
            if unused := [key for key in has if has[key] and row.inputs.get(key) is False]:
                store.change(row, inputs=row.inputs | {"unused": unused})
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, copy)
    flags, logs = dict(order.flags), []
    if (sheet := copy / "confirmed words.json").exists():
        flags["run.confirmed"] = str(sheet)
    for log in row.inputs.get("logs", ()):
        upload = Upload(id=log["id"], project_id=row.project_id, name=log["name"])
        logs.append(str(store.file(upload)))
        for side, names in log["speakers"].items():
            flags[f"checks.logs.{side}"] = [*flags.get(f"checks.logs.{side}", ()), *names]
    folder = str(copy / "tests") if (copy / "tests").exists() else None
    return evolve(order, flags=flags, tests=folder, logs=logs, options=row.inputs)
