"""Which files a run folder has."""

from collections.abc import Sequence

# The files of each stage. Running a stage again outdates those of the stages after it.
STAGES = {
    "parse": ("manifest.json", "design.json", "act_map.json", "ontology.json", "lint.json"),
    "paraphrase": ("paraphrases.jsonl",),
    "goals": (
        "goals.jsonl",
        "unplanned.json",
        "intents.json",
        "log_figures.json",
        "cases.json",
        "scope.json",
    ),
    "simulate": (
        "episodes.jsonl",
        "started.txt",
        "reproductions.jsonl",
        "run_findings.json",
        "baseline.json",
    ),
    "report": (
        "summary.json",
        "report.html",
        "junit.xml",
        "summary.md",
        "findings.sarif",
        "code-quality.json",
    ),
}
# The files that each language has. All but the first language keep theirs in a folder of this one.
LANGUAGES = "languages"
OF_A_LANGUAGE = (
    *STAGES["parse"][1:],
    "paraphrases.jsonl",
    "unplanned.json",
    "intents.json",
    "run_findings.json",
)


def files_from(stage: str, languages: Sequence[str] = ()) -> list[str]:
    """Return the files of a stage and of those after it, in a run that stores these languages."""
    stages = list(STAGES)
    names = []
    for name in (name for later in stages[stages.index(stage) :] for name in STAGES[later]):
        further = languages[1:] if name in OF_A_LANGUAGE else ()
        names += [name, *(f"{LANGUAGES}/{code}/{name}" for code in further)]
    return names
