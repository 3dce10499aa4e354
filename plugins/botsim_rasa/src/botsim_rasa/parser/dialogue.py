"""Rules, stories and forms, as the nodes and transitions of a design.

A node is a set of threads. Each form is one node, however it was reached.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from attrs import evolve

from botsim_core import (
    NO_MATCH,
    Action,
    Assign,
    DesignWarning,
    Expr,
    If,
    Node,
    Place,
    Term,
    Transition,
    all_of,
)
from botsim_rasa.names import DEACTIVATE, FALLBACK, LISTEN, NLU_FALLBACK, NO_FORM, RESTART
from botsim_rasa.parser.actions import SILENCE, Actions, opaque, optional
from botsim_rasa.parser.branches import Branch, Branches
from botsim_rasa.parser.questions import Questions
from botsim_rasa.parser.threads import Thread
from botsim_rasa.project.domain import REQUESTED_SLOT, Form
from botsim_rasa.project.scripts import Act, Hear, Loop

START, IDLE, RULES = "(start)", "(idle)", "(rules)"
MAX_NODES = 5000
_POLICY = opaque("dialogue policy")


class Dialogue:
    """Builds `nodes`, `transitions` and `warnings` when it is made."""

    def __init__(self, branches: Branches, questions: Questions, actions: Actions) -> None:
        self.project = branches.project
        self.threads = branches.threads
        self.intents = branches.intents
        self.mappings = questions.mappings
        self.branches = branches
        self.questions = questions
        self.actions = actions
        domain = self.project.domain
        self.forms = {n: form for n, form in domain.forms.items() if not actions.is_custom(n)}
        self.nodes: list[Node] = []
        self.transitions: list[Transition] = []
        self.warnings: list[DesignWarning] = []
        self._known: dict[Hashable, str] = {}
        self._names: Counter[str] = Counter([START, IDLE, *self.forms])
        self._todo: deque[Callable[[], None]] = deque()
        self._rules = {f: self.threads.heard(self.threads.rules(f)) for f in ("", *domain.forms)}
        self._build()

    def _build(self) -> None:
        place = Place(file=self.project.pipeline.place.file, element="RulePolicy")
        self._waiting(START, self.threads.at_start(), "", place)
        self._waiting(IDLE, [], "", place)
        for name, threads in self.threads.heard(
            [*self.threads.rules(""), *self.threads.midway()]
        ).items():
            self._hear(RULES, name, threads, "")
        self._refuse(RULES, (), place)
        for form in self.forms.values():
            self._form(form)
        while self._todo:
            self._todo.popleft()()

    def _waiting(self, name: str, threads: Sequence[Thread], form: str, place: Place) -> None:
        """Add a node at which the bot listens. Any active form has stepped aside."""
        self.nodes.append(
            Node(
                id=name,
                dialog=form,
                inherits=() if form else (RULES,),
                waits=True,
                final=True,
                traced_as=form or NO_FORM,
                implicit=name != START and all(thread.midway for thread in threads),
                place=place,
            )
        )
        for intent, own in self.threads.heard(threads).items():
            self._hear(name, intent, [*self._rules[form].get(intent, ()), *own], form)

    def _form(self, form: Form) -> None:
        name, questions = form.name, self.questions.of(form)
        self.nodes.append(Node(id=name, dialog=name, questions=questions, place=form.place))
        self.transitions += self.questions.answers(form)
        if self.actions.is_custom(validator := f"validate_{name}"):
            call = evolve(self.actions.call(validator), sets=())
            self._add(name, validator, form.place, actions=(call,), implicit=True)
        interrupted, filled = self.threads.in_form(name)
        done = (Assign(slot=REQUESTED_SLOT),)
        self._route(name, filled, "", form.place, Expr("answered"), done)
        stories = self.threads.heard(interrupted)
        for intent in dict.fromkeys([*self._rules[name], *stories]):
            threads = [*self._rules[name].get(intent, ()), *stories.get(intent, ())]
            # The form has just let this message pass, so it cannot be the next to act on it.
            own = [t for t in threads if not (isinstance(t.step, Act) and t.step.name == name)]
            self._hear(name, intent, own, name, partial(self.questions.interrupts, form))
        for question in questions:
            self._refuse(question.id, question.prompt, question.place)

    def _refuse(self, source: str, prompt: Sequence[Action], place: Place) -> None:
        """With no rule for a message, Rasa runs its fallback action and does not ask again."""
        fallback = self.project.pipeline.fallback_action
        said = optional([*(self.actions.run(fallback) if fallback else [SILENCE]), *prompt])
        if self.project.pipeline.generalises:
            said += (evolve(_POLICY, speaks=True),)
        self._add(source, "fallback", place, event=NO_MATCH, actions=said, implicit=True)

    def _hear(
        self,
        source: str,
        name: str,
        threads: Sequence[Thread],
        form: str,
        passes: Callable[[str], Term] = lambda _: True,
    ) -> None:
        for intent in self.intents.named(name):
            if (passing := passes(intent)) is False:
                continue
            for branch in self.branches.of(threads, intent):
                actions, target = self._follow(branch, intent)
                script = branch.threads[0].script
                trigger = {"event": NO_MATCH} if intent == NLU_FALLBACK else {"intent": intent}
                general = source != RULES and script.is_rule and script.loop is None
                self._add(
                    source,
                    intent,
                    _place(branch.threads[0]),
                    condition=all_of([passing, branch.condition]),
                    actions=(*self.mappings.assigns(intent, form), *actions),
                    target=target,
                    implicit=(general and not script.at_start_only) or branch.threads[0].midway,
                    **trigger,
                )

    def _route(
        self,
        source: str,
        threads: Sequence[Thread],
        intent: str,
        place: Place,
        when: Term = True,
        first: Sequence[Action] = (),
    ) -> None:
        """Add the transitions by which the bot goes on with no word from the user."""
        branches = self.branches.of(threads, intent)
        for branch in branches:
            actions, target = self._follow(branch, intent)
            self._add(
                source,
                branch.action,
                _place(branch.threads[0]),
                condition=all_of([when, branch.condition]),
                actions=(*first, *actions),
                target=target,
            )
        if not branches or branches[-1].condition is not True:
            unscripted = (*first, evolve(_POLICY, speaks=True))
            fields = {"condition": when, "actions": unscripted, "target": IDLE}
            self._add(source, "otherwise", place, implicit=True, **fields)

    def _follow(self, branch: Branch, intent: str) -> tuple[list[Action], str]:
        """Return what the bot does from here on, until it listens, forks or enters a form."""
        actions: list[Action] = []
        passed: set[tuple[Thread, ...]] = set()
        while True:
            if branch.promised is not True and _POLICY not in actions:
                doubt = If(condition=Expr("not", branch.promised), then=(_POLICY,))
                actions.append(doubt if branch.promised else _POLICY)
            action, form = branch.action, branch.threads[0].form
            if action in self.forms:
                # On activation Rasa maps the message to slots once more.
                actions += self.mappings.assigns(intent, action) if intent and not form else ()
                return actions, action
            if action == LISTEN:
                actions += [] if passed else [SILENCE]
                return actions, self._rest(branch.threads, form)
            actions += self.actions.run(action, intent)
            if action == RESTART:
                return actions, START
            if action == FALLBACK and not self.actions.is_custom(action):
                return actions, form or IDLE
            form = "" if action == DEACTIVATE else form
            threads = self.threads.acted(branch.threads, action, form)
            following = self.branches.of(threads, intent)
            if [b.condition for b in following] != [True] or tuple(threads) in passed:
                return actions, self._fork(threads, intent, form, _place(branch.threads[0]))
            passed.add(tuple(threads))
            branch = following[0]

    def _rest(self, threads: Sequence[Thread], form: str) -> str:
        own = [thread._replace(entities=()) for thread in threads if isinstance(thread.step, Hear)]
        if not own and not form:
            return IDLE
        place = _place(own[0] if own else threads[0])
        label = f"{own[0].script.name}/{own[0].at}" if own else f"{form}/paused"
        return self._node(
            (form, frozenset(own)), label, lambda name: self._waiting(name, own, form, place)
        )

    def _fork(self, threads: Sequence[Thread], intent: str, form: str, place: Place) -> str:
        def build(name: str) -> None:
            self.nodes.append(Node(id=name, dialog=form, implicit=True, place=place))
            self._route(name, threads, intent, place)

        label = f"{threads[0].script.name}/{threads[0].at}/fork" if threads else "fork"
        return self._node((form, intent, frozenset(threads)), label, build)

    def _node(self, key: Hashable, label: str, build: Callable[[str], None]) -> str:
        if key not in self._known:
            if len(self._known) == MAX_NODES:
                message = f"The stories have over {MAX_NODES} states. Deeper ones are not tested."
                self.warnings[:] = [DesignWarning(message=message)]
                return IDLE
            self._known[key] = self._unique(label)
            self._todo.append(partial(build, self._known[key]))
        return self._known[key]

    def _add(self, source: str, label: str, place: Place, **fields: object) -> None:
        transition = Transition(id=self._unique(f"{source}/{label}"), source=source, place=place)
        self.transitions.append(evolve(transition, **fields))  # type: ignore[arg-type]

    def _unique(self, label: str) -> str:
        self._names[label] += 1
        return label if self._names[label] == 1 else self._unique(f"{label}~{self._names[label]}")


def _place(thread: Thread) -> Place:
    step = thread.step
    return step.place if isinstance(step, Hear | Act | Loop) else thread.script.place
