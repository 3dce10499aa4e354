"""The check `agentforce-tests`, which runs Salesforce's test definitions from `--tests`."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from botsim_core import (
    BotsimError,
    Case,
    CaseJudgement,
    Context,
    Fault,
    Goal,
    PlayedTurn,
    Talk,
    Traits,
    UserAct,
    Ways,
    listing,
    quote,
)
from botsim_einstein.agentforce.design import PROJECT
from botsim_einstein.agentforce.evaluations.definitions import AgentTest, read_tests
from botsim_einstein.agentforce.evaluations.expectations import Expectations, Unmet
from botsim_einstein.layout import files_under
from botsim_einstein.options import AgentTestOptions

_ONLY_RATED = "all that it expects is a model's rating of the reply, which BotSIM does not make"


class AgentTests:
    """A `SuiteCheck`. It passes over the tests of other agents, and a bot that is no agent."""

    platform_only = True
    formats = "for an Agentforce agent, AiEvaluationDefinition files and their YAML form"

    def __init__(self, options: AgentTestOptions, context: Context) -> None:
        self._design = design = context.design
        self._files: dict[Path, Path] = {}
        self._tests: dict[str, tuple[AgentTest, Expectations]] = {}
        self._seen = Counter[str]()
        if not context.tests or design is None or not any(node.subagent for node in design.nodes):
            return
        agents = {(options.subject or design.name).lower(): "", "": ""}
        if design.start == PROJECT:
            names = {node.id.partition("/")[0] for node in design.nodes} - {PROJECT}
            agents = {name.lower(): f"{name}/" for name in names}
        self._agents = {name: Expectations(design, prefix) for name, prefix in agents.items()}
        for name, path in context.tests.items():
            self._add(name, path)

    def _add(self, name: str, path: Path) -> None:
        others: list[str] = []
        is_used = False
        for file in files_under(path) if path.is_dir() else filter(Path.is_file, [path]):
            if file.resolve() in self._files:
                is_used = True
                continue
            label = str(PurePosixPath(name, file.relative_to(path).as_posix()))
            for test in () if file.name.startswith(".") else read_tests(file, label):
                if (agent := self._agents.get(test.subject.lower())) is None:
                    others.append(test.subject)
                    continue
                is_used, self._files[file.resolve()] = True, file
                self._seen[test.name] += 1
                again = f" ({self._seen[test.name]})" if self._seen[test.name] > 1 else ""
                self._tests[f"test:{test.name}{again}"] = test, agent
        if others and not is_used and self._design:
            raise BotsimError(
                f"The agent tests in {name} are for {listing(others)}, and not "
                f"{quote(self._design.name)}.",
                cli=f"For the same agent, use --set checks.agentforce-tests.subject={others[0]}.",
                setting="checks.agentforce-tests.subject",
            )

    def cases(self) -> Iterator[Case]:
        for key, (test, _) in self._tests.items():
            digest = hashlib.sha256(repr(test).encode(errors="replace")).hexdigest()[:12]
            yield Case(
                id=key, name=test.name, where=test.where, reason=_reason(test), digest=digest
            )

    def files(self) -> list[Path]:
        return list(self._files.values())

    def case_goals(self, ways: Ways) -> Iterator[Goal]:
        for number, (key, (test, agent)) in enumerate(self._tests.items(), 1):
            if not _reason(test):
                assert self._design is not None
                yield Goal(
                    id=f"agent-test-{number}",
                    kind="flow",
                    agenda=(),
                    case=key,
                    subagent=agent.topic(test.topic) or self._design.start,
                    slots=test.variables,
                )

    async def play_case(self, goal: Goal, talk: Talk) -> CaseJudgement:
        test, agent = self._tests[goal.case]
        if stale := agent.stale(test):
            return _failure(goal.case, test, talk.turns[-1], stale)
        if test.variables and not talk.traits.takes_slots:
            return CaseJudgement(case=goal.case, doubt="the client cannot set its variables")
        for text in (*(said for role, said in test.history if role == "user"), test.utterance):
            if halt := talk.turns[-1].reply.halt:
                return CaseJudgement(case=goal.case, doubt=halt.detail or halt.cause)
            if talk.turns[-1].reply.ended:
                return CaseJudgement(case=goal.case, doubt="the session ended before its utterance")
            turn = await talk.say(UserAct(kind="say", text=text))
        if halt := turn.reply.halt:
            return CaseJudgement(case=goal.case, doubt=halt.detail or halt.cause)
        unmet = sorted(agent.unmet(test, turn), key=lambda each: not each.proved)
        told, proved = next(iter(unmet), Unmet(""))
        if proved and any(role != "user" for role, _ in test.history):
            # The API takes no history, so the agent has answered in words of its own.
            told, proved = f"its history could only be played anew, and then {told}", False
        if proved:
            return _failure(goal.case, test, turn, f"after {quote(test.utterance)} {told}.")
        return CaseJudgement(case=goal.case, doubt=told)

    def judge_turns(
        self, goal: Goal, turns: Sequence[PlayedTurn], traits: Traits
    ) -> list[CaseJudgement]:
        return []

    def save_test(self, path: Path, turns: Sequence[PlayedTurn]) -> None:
        raise BotsimError("BotSIM does not write Salesforce's test definitions.")


def _reason(test: AgentTest) -> str:
    return test.reason or ("" if test.topic or test.actions or test.comparisons else _ONLY_RATED)


def _failure(case: str, test: AgentTest, turn: PlayedTurn, told: str) -> CaseJudgement:
    fault = Fault(
        cause="test_failed",
        severity="error",
        element=case,
        where=test.where,
        line=turn.line,
        said=turn.said or "",
        observed=" ".join(turn.reply.messages),
        advice=(
            f"The test {quote(test.name)} failed: {told}",
            "Fix the agent or, if it is right, change the test.",
        ),
    )
    return CaseJudgement(case=case, fault=fault)
