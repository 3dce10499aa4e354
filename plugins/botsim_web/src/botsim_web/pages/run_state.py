"""What a run, as the API gives it, tells about itself, and the pages' words for that."""

from botsim_web.pages.client import ACTIVE
from botsim_web.pages.look import VERDICTS, Data, counted, note, when
from botsim_web.wording import RESUME, plain

_READING = ("parser.", "paraphraser.", "goals.", "checks.", "run.seed")
_SCOPES = {"part": "part of the bot", "changes": "changes only"}
UNUSED = {"tests": "your rules and tests", "confirmed": "the messages that you confirmed"}


def talking_job(run: Data) -> Data | None:
    """Return the latest job that played the run's conversations."""
    return next((job for job in reversed(run["jobs"]) if job["kind"] in ("run", "simulate")), None)


def noted(run: Data, key: str) -> list[str]:
    """Return what narrowed a run: `unused` inputs, `only_languages` or `checks_off`."""
    return list((run["inputs"] or {}).get(key, ()))


def verdict_of(run: Data) -> str:
    """A pass of a part of the conversations must not be taken for a pass of all."""
    result = run["result"]
    if result["outdated"]:
        return "Being updated"
    word = VERDICTS.get(result["exit_code"], "Unknown")
    notes = ["limited"] * bool(result["left_out"] and not result["exit_code"])
    notes += [_SCOPES[result["scope"]]] if result["scope"] else []
    notes += [f"{' and '.join(codes)} only"] if (codes := noted(run, "only_languages")) else []
    notes += [f"without {UNUSED[key]}" for key in noted(run, "unused")]
    notes += ["migration"] * is_migration(run)
    return f"{word} ({', '.join(notes)})" if notes else word


def state_of(run: Data) -> str:
    job = talking_job(run)
    if job and job["state"] != "done":
        return "Could not run" if job["state"] == "failed" else str(job["state"]).capitalize()
    return verdict_of(run) if run["result"] else "No results"


def is_idle(run: Data) -> bool:
    return not any(job["state"] in ACTIVE for job in run["jobs"])


def has_more(run: Data) -> bool:
    """Whether a plain resume would play anything."""
    job = talking_job(run)
    return bool(job and (job["state"] != "done" or (run["result"] or {}).get("unfinished")))


def reading_settings(settings: Data) -> Data:
    """Return those that bear on how an export is read. It is read in all its languages."""
    return {key: value for key, value in settings.items() if key.startswith(_READING)}


def is_migration(run: Data) -> bool:
    return bool(run["settings"].get("run.migration"))


def is_of_whole_bot(run: Data) -> bool:
    """Whether its figures are those of this bot, and of all its parts."""
    return not is_migration(run) and not (run["result"] or {}).get("scope")


def reasons_of(run: Data) -> list[str]:
    """Return the verdict's reasons, as they read with no command line."""
    reasons = map(plain, run["result"]["reasons"])
    return [text if run["origin"] == "web" else text.replace(f" {RESUME}", "") for text in reasons]


def warn_if_short(run: Data) -> None:
    if left_out := run["result"]["left_out"]:
        note(
            f"Run {run['number']} was limited, and left out {counted(left_out, 'conversation')} "
            "of a full run. Faults that only they would show are missed.",
            "warning",
        )


def label_of(run: Data) -> str:
    return f"Run {run['number']} · {state_of(run)} · {when(run['created_at'])}"
