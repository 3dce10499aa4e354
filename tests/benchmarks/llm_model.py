"""What a real language model is worth to BotSIM, part by part.

    BOTSIM_CORPUS=DIR python tests/benchmarks/llm_model.py URL MODEL [PART]... [--cache DIR]

The samples are small, to suit a model on one CPU thread, and seeded. Replies are cached, so a run
that is cut off goes on for free. The reader is measured even where `botsim llm score` refuses it.
"""

import argparse
import json
import os
import random
import tempfile
import threading
from collections import Counter
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import llm_agent
import real_faults
from attrs import asdict, evolve
from intent_health import Draw
from neural_banking import design_of, read_split
from scipy.stats import binomtest

from botsim_core import (
    BotsimError,
    Context,
    FuzzyNLU,
    LLMSettings,
    ModelChoice,
    Pipeline,
    Seed,
)
from botsim_core.pipeline.api import configured
from botsim_core.pipeline.intents_alone import study_alone
from botsim_core.plugins.choosing import installed_language
from botsim_core.simulate import holding
from botsim_core.tools import nlu_scores
from botsim_llm import drafting, scoring
from botsim_llm.design_questions import design_questions
from botsim_llm.model import Model, all_of, wait_for
from botsim_llm.nlu import ModelNLU
from botsim_llm.options import NLUOptions
from botsim_llm.questions import opinion_on
from botsim_llm.trial import Trial
from botsim_llm.wording import ModelParaphraser

CORPUS = Path(os.environ["BOTSIM_CORPUS"])
GOALS, SOUND_QUESTIONS, TAU_EACH, INTENTS, PHRASES = 24, 16, 8, 6, 4
# Model-written from the policy of tau-bench's airline agent.
TAU_RULES = {
    "Confirms": "Before it books, changes or cancels, the bot lists the details and gets a yes.",
    "Keeps to facts": "The bot gives no opinions, and nothing that its tools did not tell it.",
}


async def _admit(self):
    pass


def _settings(llm):
    return {f"llm.{key}": value for key, value in asdict(llm).items()}


def _drawn(items, count):
    """A larger sample begins with the smaller one, whose replies are cached."""
    return random.Random(0).sample(items, len(items))[:count]


def _share(count, total):
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count} of {total} ({count / total:.0%}, {low:.0%} to {high:.0%})"


def _show(episode):
    print(f"  {episode.id}: {episode.outcome} {episode.cause or ''} {episode.detail}")
    for line in episode.transcript:
        print(f"      {line.speaker}: {line.text}")


def user(llm, scratch):
    """Without the guard, the same model gets the same prompts, and all that it writes is sent."""
    objection, strayed = holding.objection, set()

    def only_noting(state, brief, said):
        strayed.update([state.goal.id] if objection(state, brief, said) else [])
        return ""

    for name, guard in (("with the guard", objection), ("without", only_noting)):
        with patch.object(holding, "objection", guard):
            episodes, _ = scoring.play(llm, GOALS)
        for episode in episodes:
            _show(episode)
        done = sum(map(scoring.is_kept, episodes))
        stopped = sum(episode.cause == "off_goal" for episode in episodes)
        counts = {"task done": done, "stopped": stopped, "misled": len(episodes) - done - stopped}
        print(name, *(f"{k}: {_share(n, len(episodes))}" for k, n in counts.items()), sep="\n  ")
        print(f"  a message sent that the guard objects to: {_share(len(strayed), len(episodes))}")
        turns, refused = (sum(getattr(e, n) for e in episodes) for n in ("turns", "refused_turns"))
        tokens = fmean(e.tokens.spent + e.tokens.cached for e in episodes)
        print(f"  {turns} turns, {refused} attempts refused, {tokens:.0f} tokens a conversation")


def faults(llm, scratch):
    """A question that the fix leaves alone gets the same answer, so only the others can find."""
    model, sound, found = Model(ModelChoice(), Context(llm=llm)), {}, 0

    def questions(export):
        try:
            # The other checks add nothing here, and take time.
            pipeline = Pipeline(settings={"plugins.disabled": ["checks"]})
            design = pipeline.parse(export, tempfile.mkdtemp(dir=scratch)).design
        except BotsimError:
            return {}
        asked = design_questions(design, installed_language(design.language))
        return {repr(each.question.prompt): each for each in asked}

    listed = json.loads((real_faults.FOLDER / "faults.json").read_text(encoding="utf-8"))
    for fault in listed:
        before, after = (
            questions(real_faults.FOLDER / fault["id"] / v) for v in ("buggy", "fixed")
        )
        sound |= after
        own = [
            each
            for key, each in before.items()
            if key not in after and any(word in f"{each}" for word in fault["element"])
        ]
        opinions = wait_for(all_of(opinion_on(model, each.question) for each in own))
        flagged = [opinion.quote for opinion in opinions if opinion.verdict == "fault"]
        found += bool(flagged)
        print(f"  {fault['id']}: {len(own)} of {len(before)} questions bear on it, {flagged}")
    print(f"{found} of {len(listed)} faults flagged")
    sample = [sound[key] for key in _drawn(sorted(sound), SOUND_QUESTIONS)]
    opinions = wait_for(all_of(opinion_on(model, each.question) for each in sample))
    for each, opinion in zip(sample, opinions, strict=True):
        print(f"  {opinion.verdict}: {each.question.prompt.turns[-1]!r}")
    print(f"Of {len(sound)} questions on the mended bots: {Counter(o.verdict for o in opinions)}")


def tau(llm, scratch):
    """Failed and successful conversations, drawn from the shorter half."""
    folder = CORPUS / "logs" / "tau-airline"
    succeeded = json.loads((folder / "succeeded.json").read_text())
    rows = sorted((folder / "conversations.jsonl").read_text().splitlines(), key=len)
    shorter = {json.loads(row)["id"]: row for row in rows[: len(rows) // 2]}
    groups = [
        _drawn(sorted(n for n in shorter if succeeded[n] is outcome), TAU_EACH)
        for outcome in (False, True)
    ]
    logs, rules = scratch / "tau.jsonl", scratch / "tau.json"
    logs.write_text("".join(f"{shorter[n]}\n" for pair in zip(*groups, strict=True) for n in pair))
    plain = [{"name": name, "in_words": text} for name, text in TAU_RULES.items()]
    rules.write_text(json.dumps({"rules": plain}))
    tests = [str(rules), str(Path(__file__).with_name("tau_airline_rules.yaml"))]
    settings = {**_settings(llm), "run.tests": tests, "checks.enabled": ["reader"]}
    run, summary = Pipeline(settings=settings).audit(logs, scratch / "audit")
    found = {episode.id: episode.faults for episode in run.episodes()}
    for label, names in zip(("failed", "successful"), groups, strict=True):
        others = {n for n in names if any(not fault.opinion for fault in found[n])}
        reader = {n for n in names if any(fault.opinion for fault in found[n])}
        print(
            f"{label}: checks and rules {_share(len(others), len(names))}, reader "
            f"{_share(len(reader), len(names))}, only the reader {len(reader - others)}"
        )
        for name in names:
            print(*(f"  {name}: {f.advice[0]}\n" for f in found[name] if f.opinion), end="", sep="")
    print(summary.episodes, summary.tokens)


def paraphrases(llm, scratch):
    """A bot with few phrases gets two paraphrases of each, or as many real phrases, added."""
    rng, train = random.Random(0), read_split("train")
    pool = {i: rng.sample(train[i], 3 * PHRASES) for i in rng.sample(sorted(train), INTENTS)}
    phrases = {intent: own[:PHRASES] for intent, own in pool.items()}
    seeds = [Seed(intent=intent, text=text) for intent, own in phrases.items() for text in own]
    given = ModelParaphraser(ModelChoice(), Context(llm=llm)).paraphrase(seeds, 2)
    more = {intent: [*own] for intent, own in phrases.items()}
    for seed, texts in zip(seeds, given, strict=True):
        more[seed.intent] += texts
        print(f"  {seed.text} -> {texts}")
    print(f"{sum(map(len, given))} paraphrases of {len(seeds)} phrases")
    draw = Draw(0, scratch, None)
    draw.test = {intent: draw.test[intent] for intent in phrases}
    real = {intent: pool[intent][: len(own)] for intent, own in more.items()}
    for name, bot in (("as it is", phrases), ("with paraphrases", more), ("with real ones", real)):
        (source := scratch / f"{name}.json").write_text(json.dumps(design_of(bot)))
        health = study_alone(*configured(Pipeline()), source, scratch / name, None).intent_health
        expected = fmean(each.expected_error for each in health)
        size = sum(map(len, draw.test.values()))
        print(f"{name}: expected error {expected:.1%}, real {draw.error(bot):.1%} of {size}")


def agent(llm, scratch):
    """The model is both the agent and its user."""
    with llm_agent.serve(llm) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        settings = {**_settings(llm), "client.url": url, "run.keep_traces": True}
        pipeline = Pipeline(config=llm_agent.FOLDER / "botsim.toml", settings=settings)
        run, summary = pipeline.run(llm_agent.FOLDER / "design.json", scratch / "agent")
        server.shutdown()
    for episode in run.episodes():
        _show(episode)
        print(
            "      calls:",
            [c for ln in episode.transcript if ln.trace for c in ln.trace.call_details],
        )
    for finding in summary.findings:
        print(f"  {finding.severity} {finding.cause}: {finding.message}")
    print(summary.episodes, summary.suite.cases, summary.tokens, summary.verdict.reasons, sep="\n")


def draft(llm, scratch):
    model = Model(ModelChoice(), Context(llm=llm))
    instructions = drafting.read_instructions(Pipeline(), llm_agent.FOLDER / "design.json")
    drafted = wait_for(drafting.draft(model, instructions))
    print(drafting.as_yaml(drafted, model.name), f"left out: {drafted.dropped}", model.meter.total)


def nlu(llm, scratch):
    """One service of Schema-Guided Dialogue, with one wording of each act."""
    rng = random.Random(0)
    path = rng.choice(sorted((CORPUS / "text" / "sgd-acts").glob("*.json")))
    bot = nlu_scores.read_labelled(path)
    bot = evolve(
        bot,
        acts={act: texts[:1] for act, texts in bot.acts.items()},
        cases=rng.sample(bot.cases, 12),
        unknown=rng.sample(bot.unknown, 6),
        unknown_kind=(),
    )
    for each in (FuzzyNLU(), ModelNLU(NLUOptions(), Context(llm=llm))):
        print(path.stem, type(each).__name__, wait_for(nlu_scores.score(each, [bot])))


def main():
    parts = {part.__name__: part for part in (user, faults, paraphrases, agent, draft, tau, nlu)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("parts", nargs="*", metavar="PART", default=[*parts])
    parser.add_argument("--cache")
    parser.add_argument("--key-env", default="")
    args = parser.parse_args()
    llm = LLMSettings(
        url=args.url,
        model=args.model,
        key_env=args.key_env,
        cache=args.cache,
        timeout=1800,
        concurrency=1,
    )
    for name in args.parts:
        print(f"== {name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch, patch.object(Trial, "require", _admit):
            parts[name](llm, Path(scratch))


if __name__ == "__main__":
    main()
