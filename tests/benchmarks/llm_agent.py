"""A small tool-calling agent, which serves OpenAI's chat completions and thinks with another model.

    python tests/benchmarks/llm_agent.py URL MODEL [PORT]

A small model has no tool calls of its own, so each step has it choose among the request's tools.
The agent's design and tests are in the folder `llm_agent`.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from botsim_core import Context, LLMSettings, ModelChoice
from botsim_llm.model import Model, Prompt, wait_for

FOLDER = Path(__file__).with_suffix("")
POLICY = (FOLDER / "policy.md").read_text()


def step(model, messages, tools):
    """Return the next message: a tool call or, after a tool's result, words."""
    rows = [
        f"{'Tool result' if m['role'] == 'tool' else m['role'].title()}: {m['content']}"
        for m in messages
        if m.get("content")
    ]
    listed = "\n".join(f"{name}: {tool['description']}" for name, tool in tools.items())
    system = f"{POLICY}\nYour tools:\n{listed}\nReply in JSON."

    def ask(task, fields, most):
        prompt = Prompt(
            system=system, turns=("\n".join((*rows, "", task)),), fields=fields, most=most
        )
        return wait_for(model.answer(prompt))

    name = "none"
    if messages[-1]["role"] == "user":
        choice = {"tool": {"type": "string", "enum": [*tools, "none"]}}
        name = ask('Which "tool" does the last message call for, or "none"?', choice, 20)["tool"]
    if name == "none":
        said = ask(
            "Write your short reply to the user.", {"say": {"type": "string", "maxLength": 160}}, 70
        )
        return {"role": "assistant", "content": said["say"]}
    arguments = ask(f"Give the arguments of {name}.", tools[name]["parameters"]["properties"], 60)
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": f"call-{len(messages)}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def serve(llm, port=0):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            tools = {t["function"]["name"]: t["function"] for t in request.get("tools", ())}
            message = step(Model(ModelChoice(), Context(llm=llm)), request["messages"], tools)
            finish = "tool_calls" if "tool_calls" in message else "stop"
            body = json.dumps(
                {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}
            )
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *args):
            pass

    return ThreadingHTTPServer(("127.0.0.1", port), Handler)


if __name__ == "__main__":
    url, name, *rest = sys.argv[1:]
    serve(LLMSettings(url=url, model=name), int(rest[0]) if rest else 8100).serve_forever()
