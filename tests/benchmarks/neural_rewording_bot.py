"""Verdicts on bots that reword every message, and show no trace.

`travel` is the flowbot demo, behind the `python` client, in model-written words. The `forms` ask
the questions of each service in `text/sgd-acts` of the corpus, in the words of crowd workers.
Usage: BOTSIM_CORPUS=DIR python tests/benchmarks/neural_rewording_bot.py NLU [SETTING...]
"""

import json
import os
import random
import re
import sys
import tempfile
from collections import Counter
from importlib.resources import files
from pathlib import Path

from neural_rewordings import REWORDINGS

from botsim_core import BotTurn, Context, Pipeline, Session
from botsim_core.io.settings import read_assignments
from botsim_core.plugins.registry import Registry

DEMO = Path(str(files("botsim_flowbot") / "demo"))
QUESTIONS = 3
ENDINGS = {"failure": "notify_failure", "stray": "stray"}
bot = None


def reply(session_id, text):
    return bot.reply(session_id, text)


class Travel:
    """Runs an export in the emulator, and lets nothing out but its words, reworded."""

    def __init__(self, export):
        self.client = Registry.discover().build(
            "client", "flowbot-emulator", {}, Context(source=export)
        )
        self.talks = {}

    async def reply(self, session_id, text):
        if session_id not in self.talks:
            seed = int(session_id.rpartition("-")[2])
            self.talks[session_id] = await self.client.open(Session(id=session_id, seed=seed))
            await self.talks[session_id].start()
        turn = await self.talks[session_id].send(text)
        rng = random.Random(session_id.rpartition("-")[2] + text)
        return BotTurn(messages=[reworded(m, rng) for m in turn.messages], buttons=turn.buttons)


def reworded(message, rng):
    for template in sorted(REWORDINGS, key=len, reverse=True):
        pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.*)", re.escape(template))
        if match := re.fullmatch(pattern, message):
            return rng.choice(REWORDINGS[template]).format_map(match.groupdict())
    raise SystemExit(f"There is no rewording of {message!r}.")


class Form:
    """Asks a service's questions, and tells of success.

    With a fault it skips a question, or ends with a `failure` or with a `stray` message of no act.
    """

    def __init__(self, service, fault=None):
        self.acts, self.fault, self.asked = service["acts"], fault, Counter()
        self.questions = [act for act in self.acts if act.startswith("request_")][:QUESTIONS]
        self.said = {act: [] for act in self.acts} | {"stray": service["unknown"]}
        for case in service["cases"]:
            self.said[case["act"]].append(case["message"])

    @property
    def design(self):
        questions = [
            {"id": act, "slot": act, "entity": "any", "prompt": [{"texts": self.acts[act]}]}
            for act in self.questions
        ]
        done = {"condition": ["answered"], "actions": [{"texts": self.acts["notify_success"]}]}
        return {
            "name": "form",
            "start": "start",
            "intents": [{"id": "begin", "utterances": ["let us begin"]}],
            "entities": [{"id": "any", "system": "text"}],
            "nodes": [{"id": "start"}, {"id": "form", "questions": questions}],
            "transitions": [
                {"id": "begin", "source": "start", "intent": "begin", "target": "form"},
                {"id": "done", "source": "form", "move": "end", **done},
            ],
        }

    def reply(self, session_id, text):
        acts = [*self.questions, ENDINGS.get(self.fault, "notify_success")]
        if self.fault == "skip":
            del acts[1]
        act = acts[min(self.asked[session_id], len(acts) - 1)]
        self.asked[session_id] += 1
        return [random.Random(session_id.rpartition("-")[2] + act).choice(self.said[act])]


def play(source, player, nlu, *settings):
    global bot
    bot = player
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch) / "botsim.toml"
        config.write_text(f'[nlu]\nname = "{nlu}"\n[judge]\nrewords = true\n')
        client = ["client.name=python", "client.target=__main__:reply", "report.formats=[]"]
        run, summary = Pipeline(config=config, settings=read_assignments([*client, *settings])).run(
            source, Path(scratch) / "run"
        )
        return list(run.episodes()), summary


def shares(episodes):
    counts = Counter(episode.outcome for episode in episodes)
    parts = (f"{outcome} {count / len(episodes):.1%}" for outcome, count in counts.most_common())
    return f"{len(episodes)} episodes: {', '.join(parts)}"


def travel(nlu, *settings):
    for name in ("travel-sound.yaml", "travel.yaml"):
        episodes, summary = play(DEMO / name, Travel(DEMO / name), nlu, *settings)
        print(f"{nlu}, {name}: {shares(episodes)}")
        for finding in summary.findings:
            if finding.severity == "error":
                print(f"    {finding.cause} x{finding.count}: {finding.where}")


def forms(nlu, *settings):
    folder = Path(os.environ["BOTSIM_CORPUS"]) / "text" / "sgd-acts"
    services = [json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))]
    for fault in (None, "skip", *ENDINGS):
        episodes = []
        for form in (Form(service, fault) for service in services):
            needed = {"notify_success", *["notify_failure"] * (fault == "failure")}
            if len(form.questions) == QUESTIONS and needed <= form.acts.keys():
                with tempfile.TemporaryDirectory() as scratch:
                    source = Path(scratch) / "design.json"
                    source.write_text(json.dumps(form.design))
                    own = "run.episodes=30", "goals.paraphrases_per_seed=0"
                    played = play(source, form, nlu, *own, *settings)[0]
                episodes += [episode for episode in played if episode.kind != "probe"]
        print(f"{nlu}, forms, {fault or 'sound'}: {shares(episodes)}", flush=True)


if __name__ == "__main__":
    travel(*sys.argv[1:])
    forms(*sys.argv[1:])
