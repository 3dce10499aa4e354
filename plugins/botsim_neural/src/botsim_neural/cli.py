"""`botsim neural`."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer
from attrs import evolve
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from botsim_core import (
    BotDesign,
    Pipeline,
    Run,
    Seed,
    quote,
    read_json,
    read_overlay,
    read_utterances,
    write_overlay,
)
from botsim_neural.frames import VALUE
from botsim_neural.logs import mine, read_logs
from botsim_neural.models import find_model
from botsim_neural.options import EMBEDDER
from botsim_neural.training.pairs import check_free, make_pairs, of_design, write_pairs
from botsim_neural.training.record import Score
from botsim_neural.training.settings import read_training

app = typer.Typer(
    help="Mine NLG templates, and fine-tune the paraphraser.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
)

Config = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Settings. Default: botsim.toml.")
]
Embedder = Annotated[str, typer.Option(metavar="NAME", help="The sentence embedding model.")]
_SHEETS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".ndjson")
_TEMPLATES_PER_SLOT = 20


@app.command()
def templates(
    source: Annotated[Path, typer.Argument(help="The bot's export, or a run folder.")],
    logs: Annotated[list[Path], typer.Argument(help="Chat logs, with `speaker` and `text`.")],
    min_count: Annotated[
        int, typer.Option(metavar="N", min=1, help="Take only what was said N times or more.")
    ] = 1,
    model: Embedder = EMBEDDER,
    config: Config = None,
) -> None:
    """Add to the overlay the sentences in which people answered the bot's questions."""
    pipeline = Pipeline(config=config)
    path = Path(pipeline.read_settings().run.overlay)
    overlay, exchanges = read_overlay(path), read_logs(logs)
    mined = mine(_design(source, pipeline), exchanges, find_model(model, "--model"))
    added = dict(_additions(mined, overlay.templates, min_count))
    merged = dict(overlay.templates)
    for key, frames in added.items():
        # The bare value stays among them, so that a bot that refuses it still fails.
        merged[key] = (*(merged.get(key) or merged.get("inform") or [VALUE]), *frames)
        typer.echo("\n".join(f"{quote(key)}: {quote(frame)}" for frame in frames))
    if added:
        write_overlay(path, evolve(overlay, templates=merged))
    count = sum(map(len, added.values()))
    typer.echo(f"{count} new templates from {exchanges.total()} replies, in {path}")


@app.command()
def pairs(
    sources: Annotated[
        list[Path], typer.Argument(help="Exports, run folders, or sheets with `intent` and `text`.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the three files.")],
    model: Embedder = EMBEDDER,
    config: Config = None,
) -> None:
    """Make training pairs, a dev set and a train.json from utterances that share an intent."""
    check_free(out)
    utterances = [u for source in sources for u in _utterances(source, Pipeline(config=config))]
    examples, dev = make_pairs(utterances, find_model(model, "--model"))
    write_pairs(out, examples, dev)
    count = sum(len(example.paraphrases) for example in examples)
    typer.echo(f"{count} pairs and {len(dev)} dev inputs from {len(utterances)} utterances.")
    typer.echo(f"Next: botsim neural train {out / 'train.json'}")


@app.command()
def train(
    settings: Annotated[Path, typer.Argument(metavar="TRAIN_JSON", help="The training settings.")],
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the last checkpoint in save_path.")
    ] = False,
) -> None:
    """Fine-tune T5 as a paraphraser, and keep the model with the best dev iBLEU."""
    training = read_training(settings)
    from botsim_neural.training import trainer

    console = Console(stderr=True)
    columns = ("training", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=None)

        def on_step(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and done % max(total // 10, 1) == 0:
                console.print(f"step {done} of {total}")

        try:
            record = trainer.train(
                training,
                resume=resume,
                on_step=on_step,
                on_score=lambda score: print(_described(score), flush=True),  # noqa: T201
            )
        except KeyboardInterrupt:
            console.print("Interrupted. Go on from the last checkpoint with --resume.")
            raise typer.Exit(130) from None
    if not record.best.step:
        typer.echo("No epoch did better than the starting model, so that is the one kept.")
    typer.echo(f"Kept {_described(record.best)}")
    typer.echo(
        f'Use it with paraphraser.name = "t5" and paraphraser.model = "{training.save_path}"'
    )


def _described(score: Score) -> str:
    parts = f"BLEU {score.bleu:.1f}, self-BLEU {score.self_bleu:.1f}"
    return f"step {score.step}: dev iBLEU {score.ibleu:.1f} ({parts})"


def _additions(
    mined: Mapping[str, Counter[str]], known: Mapping[str, Sequence[str]], min_count: int
) -> Iterator[tuple[str, list[str]]]:
    for slot, counts in sorted(mined.items()):
        key = f"inform.{slot}"
        common = (frame for frame, n in counts.most_common(_TEMPLATES_PER_SLOT) if n >= min_count)
        if new := [frame for frame in common if frame not in known.get(key, ())]:
            yield key, new


def _utterances(source: Path, pipeline: Pipeline) -> Iterator[Seed]:
    suffix = source.suffix.lower() if source.is_file() else ""
    if suffix in _SHEETS or (suffix == ".json" and isinstance(read_json(source), list)):
        return (Seed(intent=intent, text=text) for _, intent, text in read_utterances(source))
    return of_design(_design(source, pipeline))


def _design(source: Path, pipeline: Pipeline) -> BotDesign:
    if (run := Run(source)).has("manifest.json") and run.has("design.json"):
        return run.design
    with tempfile.TemporaryDirectory(prefix="botsim-") as scratch:
        return pipeline.parse(source, Path(scratch)).design
