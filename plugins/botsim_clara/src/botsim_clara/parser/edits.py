"""Changing one entry in the text of its file, in the file's own format."""

import json
from collections.abc import Sequence
from typing import Any

from botsim_clara.parser.convos import ANSWER, OR, QUESTION
from botsim_clara.parser.entries import Entry, Member, Reply
from botsim_clara.parser.stories import groups_of
from botsim_clara.shapes import Pointer
from botsim_core import update_at


def with_value(text: str, pointer: Pointer, **values: Any) -> str:
    """Set keys of one object in a JSON text. None removes a key."""
    document = json.loads(text)
    update_at(document, pointer, values)
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def with_starters(text: str, entry: Entry, starters: Sequence[str]) -> str:
    if entry.place.file.endswith(".json"):
        return with_value(text, entry.pointer, starters=list(starters))
    if entry.kind == "story":
        return _with_story_line(text, entry, ("Q:",), f"Q: {';'.join(starters)}")
    return _with_convo_part(text, entry, 0, OR.join(starters))


def with_replies(text: str, entry: Entry, replies: Sequence[Reply]) -> str:
    """A story's node has one reply, which is only text."""
    is_json = entry.place.file.endswith(".json")
    if entry.kind == "story" and is_json:
        return with_value(text, entry.pointer, response=replies[0].text, target=None)
    if entry.kind == "story":
        bare = _with_story_line(text, entry, ("SHOWRESPONSE",), "")
        return _with_story_line(bare, entry, ("R:", "TARGET:"), f"R: {replies[0].text}")
    if is_json:
        return with_value(text, entry.pointer, replies=[_as_json(reply) for reply in replies])
    return _with_convo_part(text, entry, 1, OR.join(map(_as_text, replies)) + "\n")


def without_member(text: str, member: Member) -> str:
    """Take a phrase out of one class of a knowledge file."""
    if member.place.line is None:
        items = json.loads(text)["classifications"]
        for item in items:
            if item["item"] == member.text:
                item["classes"] = [name for name in item["classes"] if name != member.group]
        return with_value(text, (), classifications=items)
    lines = text.split("\n")
    groups = lines[member.place.line - 1].split("|")[1].split(",")
    kept = ",".join(name for name in groups if name != member.group)
    lines[member.place.line - 1] = f"{member.text}|{kept}" if kept else ""
    return "\n".join(lines)


def _with_convo_part(text: str, entry: Entry, part: int, new: str) -> str:
    chunks, number = text.split(QUESTION), int(entry.pointer[0])
    parts = chunks[number].split(ANSWER)
    parts[part] = new
    chunks[number] = ANSWER.join(parts)
    return QUESTION.join(chunks)


def _with_story_line(text: str, entry: Entry, keys: tuple[str, ...], new: str) -> str:
    lines = text.split("\n")
    for number in groups_of(lines)[int(entry.pointer[0])]:
        old = lines[number].lstrip(" \t")
        if old.startswith(keys):
            lines[number] = lines[number].removesuffix(old) + new
    return "\n".join(lines)


def _as_json(reply: Reply) -> dict[str, Any]:
    data: dict[str, Any] = {
        "text": reply.text,
        "weight": reply.weight,
        "modifiers": [{"name": m.name, "val": m.value} for m in reply.modifiers],
        "context": [{"name": tag.name, "starting": bool(tag.starting)} for tag in reply.tags],
    }
    if reply.qualifiers is not None:
        data["qualifiers"] = [{"name": q.name, q.op: q.operand} for q in reply.qualifiers]
    return data


def _as_text(reply: Reply) -> str:
    marks = [f"{m.name}={m.value}" for m in reply.modifiers]
    marks += [f"^{tag.name}" if tag.starting else tag.name for tag in reply.tags]
    return f"{reply.text}\\{'.'.join(marks)}" if marks else reply.text
