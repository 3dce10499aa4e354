"""The bot of design.json. It knows neither "chai" nor "big"."""

import re

sizes = {}


def reply(session, text):
    text = text.lower()
    if session not in sizes:
        if "tea" not in text:
            return ["Nine to six." if "open" in text else "Sorry?"]
        sizes[session] = None
    elif not sizes[session]:
        sizes[session] = next((size for size in ("small", "large") if size in text), None)
    elif cups := re.search(r"\d+", text):
        return [f"Here you are: {cups[0]}, {sizes.pop(session)}."]
    return ["How many cups?" if sizes[session] else "What size?"]
