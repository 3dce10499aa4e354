"""What a user sees of response messages, in the JSON form that the API and the emulator give."""

from collections.abc import Mapping, Sequence
from typing import Any

from botsim_dialogflow.shared.rich import replies

# Messages that pass the user on, or tell the channel that the agent is done. Even `{}` is one.
HAND_OVERS = ("liveAgentHandoff", "conversationSuccess", "telephonyTransferCall")
MEDIA = ("payload", "playAudio", "knowledgeInfoCard", "toolCall")


def texts(messages: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return a turn's texts. Those written for speech count only in a turn that has no other."""
    written = [text for m in messages for text in (m.get("text") or {}).get("text", ())]
    audio = (message.get("outputAudioText") or {} for message in messages)
    spoken = [part.get("text") or part.get("ssml") or "" for part in audio]
    return [text for text in written if text.strip()] or [text for text in spoken if text.strip()]


def buttons(messages: Sequence[Mapping[str, Any]]) -> list[str]:
    return [words for m in messages for words in replies({"payload": m.get("payload")})]


def cards(messages: Sequence[Mapping[str, Any]]) -> int:
    """Count the messages that reply without words."""
    return sum(any(k in m for k in HAND_OVERS) or any(map(m.get, MEDIA)) for m in messages)
