"""A bot of any size that answers at once, with its design. As a script, it serves HTTP.

Each task takes five turns: a request, then answers from a list, a pattern, a number and a list.
"""

import asyncio
import re
import sys

COLOURS = ("red", "green", "blue", "black", "white")
SIZES = ("small", "medium", "large")
# Each slot's pattern, and its question.
STEPS = {
    "colour": (re.compile("|".join(COLOURS)), "Which colour should item {} be?"),
    "code": (re.compile(r"K\d{5}"), "What is your customer code for item {}?"),
    "count": (re.compile(r"\d+"), "How many of item {} do you need?"),
    "size": (re.compile("|".join(SIZES)), "Which size should item {} be?"),
}
SLOTS = list(STEPS)
PHRASES = ("I want to order item {}", "get me item {}", "can I buy item {}")
DONE = "We will send {count} of item ITEM in {colour}, size {size}, to customer {code}."
SORRY = "Sorry, I can only take orders."
ITEM = re.compile(r"item (\d+)", re.IGNORECASE)
sessions = {}


def reply(session, text):
    if (state := sessions.get(session)) is None:
        if not (item := ITEM.search(text)):
            return [SORRY]
        state = sessions[session] = item[1], {}
    elif found := STEPS[slot := SLOTS[len(state[1])]][0].search(text):
        state[1][slot] = found[0]
    item, values = state
    if len(values) < len(SLOTS):
        return [STEPS[SLOTS[len(values)]][1].format(item)]
    del sessions[session]
    return [DONE.replace("ITEM", item).format(**values)]


def design(tasks):
    nodes = [{"id": "menu"}]
    routes = [{"id": "sorry", "source": "menu", "event": "no_match", "actions": [{"texts": SORRY}]}]
    for n in range(tasks):
        name = f"item{n}"
        questions = [
            {"id": f"{name}/{s}", "slot": s, "entity": s, "prompt": [{"texts": text.format(n)}]}
            for s, (_, text) in STEPS.items()
        ]
        nodes.append({"id": name, "questions": questions})
        routes.append({"id": f"to_{name}", "source": "menu", "intent": name, "target": name})
        done = {"id": f"{name}_done", "source": name, "condition": ["answered"], "move": "end"}
        routes.append({**done, "actions": [{"texts": DONE.replace("ITEM", str(n))}]})
    return {
        "name": "Orders",
        "start": "menu",
        "intents": [
            {"id": f"item{n}", "utterances": [p.format(n) for p in PHRASES]} for n in range(tasks)
        ],
        "entities": [
            {"id": "colour", "values": [{"value": value} for value in COLOURS]},
            {"id": "size", "values": [{"value": value} for value in SIZES]},
            {"id": "code", "patterns": [STEPS["code"][0].pattern]},
            {"id": "count", "system": "integer"},
        ],
        "nodes": nodes,
        "transitions": routes,
    }


async def serve(delay):
    from aiohttp import web

    async def handler(request):
        body = await request.json()
        if delay:
            await asyncio.sleep(delay)
        return web.json_response({"messages": reply(body["session"], body["text"])})

    runner = web.ServerRunner(web.Server(handler, access_log=None))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(f"http://127.0.0.1:{runner.addresses[0][1]}/", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1])))
