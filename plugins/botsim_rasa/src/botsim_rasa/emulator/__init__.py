"""Runs a project's flows with no server, no licence and no language model."""

from botsim_core import ENGLISH, BotTurn, Language, Session, Trace, Traits
from botsim_rasa import names
from botsim_rasa.emulator.commands import Commands, carry_out
from botsim_rasa.emulator.dialogue import Dialogue
from botsim_rasa.emulator.expected import given_commands
from botsim_rasa.emulator.frames import collected
from botsim_rasa.emulator.reply import Reply
from botsim_rasa.emulator.scripts import Scripts
from botsim_rasa.emulator.standin import StandIn
from botsim_rasa.project import Project
from botsim_rasa.project.assistant import Assistant
from botsim_rasa.project.training import read_payload

# Under this name a session's mocks hold what an end-to-end test expects of each message.
_EXPECTED = "$expected"
_ROUTE = "route_session_to_calm"


class Emulator:
    traits = Traits(
        local=True,
        emulated=True,
        stand_in=True,
        verbatim=True,
        takes_mocks=True,
        greets=True,
        tells_end=True,
        tells_buttons=True,
        tells_calls=True,
        takes_silence=True,
        takes_slots=True,
    )

    def __init__(self, project: Project, assistant: Assistant, language: Language | None) -> None:
        self.project = project
        self.assistant = assistant
        self.standin = StandIn(project, assistant, language or ENGLISH)
        chitchat = [step.subject for step in assistant.flows[names.CHITCHAT].steps.values()]
        self.refuses_chitchat = (
            names.TRIGGER_CHITCHAT in chitchat
            and "IntentlessPolicy" not in project.pipeline.policies
        )
        # The flows and responses whose use depends on the release of Rasa.
        self.assumed = [
            name
            for flow in assistant.flows.values()
            if flow.is_default
            for name in (flow.id, *(step.utter or step.subject for step in flow.steps.values()))
        ] + [name for name in assistant.default_responses if name not in project.domain.responses]
        mapped = dict.fromkeys(mapping.action for mapping in project.domain.mappings)
        self.each_turn = list(filter(assistant.is_custom, mapped))

    async def open(self, session: Session) -> "_Conversation":
        return _Conversation(self, session)

    async def close(self) -> None:
        """It holds nothing."""


class _Conversation:
    def __init__(self, emulator: Emulator, session: Session) -> None:
        self._emulator = emulator
        self._standin = emulator.standin
        self._dialogue = Dialogue(emulator.assistant, session, emulator.standin.date_of)
        self._scripts = Scripts(emulator.project, self._dialogue)
        self._first_slots = session.slots
        # The slots for which a model might have found a value in some message so far.
        self._mentionable: set[str] = set()
        self._with_flows = not emulator.project.scripts

    async def start(self) -> BotTurn:
        dialogue = self._dialogue
        if dialogue.assistant.is_custom(names.SESSION_START):
            dialogue.act(names.SESSION_START)
        for name, value in self._first_slots.items():
            dialogue.set_slot(name, value)
        return BotTurn(messages=dialogue.reply.messages, data={"events": dialogue.reply.events})

    async def send(self, text: str) -> BotTurn:
        dialogue, text = self._dialogue, text.strip()
        dialogue.last_reply, dialogue.reply = dialogue.reply, Reply()
        if dialogue.is_over:
            return BotTurn(ended=True)
        for action in self._emulator.each_turn:
            dialogue.act(action)
        commands = self._commands(text)
        if turn := self._by_scripts(text, commands):
            return turn
        if text:
            refuses = self._emulator.refuses_chitchat
            intent = carry_out(dialogue, commands, refuses_chitchat=refuses)
        else:
            intent = None
            dialogue.push_pattern(names.INTERNAL_ERROR, error_type=names.EMPTY_MESSAGE, info={})
        if dialogue.task and not text.startswith("/") and (commands.starts or text.count(" ") > 2):
            steps = collected(dialogue.assistant, dialogue.task[0].flow)
            self._mentionable.update(step.subject for step in steps if not step.always_asks)
        self._with_flows = True
        if _ROUTE in self._emulator.project.domain.slots:
            dialogue.set_slot(_ROUTE, True)
        dialogue.advance()
        return self._turn(intent, is_guess=commands.is_guess, by_flows=True)

    def _commands(self, text: str) -> Commands:
        """A button's title stands for its payload, as it does where users press it."""
        dialogue, standin = self._dialogue, self._standin
        expected = dialogue.mocks.next(_EXPECTED)
        sent = dialogue.last_reply.buttons.get(text, text).strip()
        if sent.startswith("/"):
            commands = standin.payload(sent, dialogue)
            if commands or sent == text or sent.startswith("/SetSlots"):
                return commands
            # The button does nothing, but the same word may be typed.
            sent = text
        slot = dialogue.assistant.slots.get(dialogue.asked)
        if slot and slot.kind == "text" and text in dialogue.last_reply.buttons and not expected:
            return Commands(slots={slot.name: sent})
        if expected:
            return given_commands(standin, dialogue, sent, expected.slots)
        return standin.read(sent, dialogue) if sent else Commands()

    def _by_scripts(self, text: str, commands: Commands) -> BotTurn | None:
        """Return the reply of the rules and stories, if the message is theirs."""
        requests = self._standin.requests
        is_busy = self._dialogue.task or self._dialogue.asked in commands.slots
        if not self._emulator.project.scripts or is_busy or not text:
            return None
        sent = read_payload(self._dialogue.last_reply.buttons.get(text, text))
        intent = sent[0] if sent else requests.intent_of(text)
        is_guess = not intent
        if commands and not commands.is_guess and (commands.starts or is_guess):
            return None
        intent = intent or requests.likeliest(text)[1]
        if self._scripts.takes(intent) and intent not in requests.triggered:
            self._scripts.fill(intent, text, commands.slots)
            self._scripts.hear(intent)
            return self._turn(intent, is_guess=is_guess, by_flows=False)
        if commands or self._with_flows:
            return None
        self._scripts.fall_back()
        return self._turn(None, is_guess=True, by_flows=False)

    def _turn(self, intent: str | None, *, is_guess: bool, by_flows: bool) -> BotTurn:
        dialogue, reply = self._dialogue, self._dialogue.reply
        active, asked = dialogue.active, dialogue.asked
        trace = Trace(
            intent=intent or None,
            missed=intent is None,
            node=f"{active.flow.id}/{asked}" if active and asked else names.NO_FORM,
            passed=reply.passed if by_flows else None,
            calls=[call.call for call in reply.calls] if by_flows else None,
            slots={name: value for name, value in dialogue.slots.items() if value is not None},
            exact_slots=by_flows,
            call_details=reply.calls,
        )
        if dialogue.frames and not asked and not dialogue.is_over:
            reply.omitted = f"{names.LISTEN} as a step of a flow"
        return BotTurn(
            messages=reply.messages,
            buttons=list(reply.buttons),
            cards=reply.cards + dialogue.is_over,
            ended=dialogue.is_over,
            trace=trace,
            halt=reply.halt,
            omitted=reply.omitted,
            data={
                "events": reply.events,
                "guessed": is_guess,
                "may_be_given": asked in self._mentionable,
                "assumed": self._emulator.assumed,
            },
        )

    async def close(self) -> None:
        """It holds nothing."""
