"""Servers that take long to install or start, so their tests run only on request:

npm install --prefix /tmp/servers botbuilder@4 offline-directline@1.3.1
pip install "transformers[serving]"
BOTSIM_NODE_MODULES=/tmp/servers/node_modules BOTSIM_SERVE_MODEL=1 pytest plugins/botsim_protocols
"""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from rig import until

from botsim_core import TransportError


def needs(variable):
    return pytest.mark.skipif(variable not in os.environ, reason=f"{variable} is not set")


@contextmanager
def running(command, env, **options):
    with subprocess.Popen(command, env={**os.environ, **env}, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@needs("BOTSIM_NODE_MODULES")
async def test_a_bot_framework_bot_behind_offline_directline(connect, talk):
    command = ["node", Path(__file__).with_name("direct_line_bot.js")]
    env = {"NODE_PATH": os.environ["BOTSIM_NODE_MODULES"]}
    with running(command, env, stdout=subprocess.PIPE) as server:
        client = connect(
            "directline", url=f"{server.stdout.readline().strip()}/directline", quiet=0.2
        )
        assert [(turn.messages, turn.buttons) for turn in await talk(client, "menu", "Big")] == [
            (["Welcome."], []),
            (["You said menu.", "Which size?"], ["Big"]),
            (["You said size=L.", "More?"], ["Yes", "No"]),
        ]
        with pytest.raises(TransportError) as caught:
            await talk(client, "crash")
        assert caught.value.crashed


def tiny_model(folder):
    """Its weights are random, so it babbles, and nothing is downloaded."""
    import tokenizers
    import transformers

    words = {word: n for n, word in enumerate("end one two three four five".split())}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, unk_token="one"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, eos_token="end")
    tokenizer.chat_template = "{% for m in messages %}{{ m.content }} {% endfor %}"
    tokenizer.save_pretrained(folder)
    transformers.set_seed(0)
    config = transformers.GPT2Config(
        vocab_size=6, n_embd=8, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0
    )
    model = transformers.GPT2LMHeadModel(config)
    model.generation_config.suppress_tokens = [0]
    model.save_pretrained(folder)


@needs("BOTSIM_SERVE_MODEL")
async def test_transformers_serve(connect, talk, tmp_path):
    tiny_model(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_up():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", tmp_path]
    with running(
        [*command, "--host=127.0.0.1", f"--port={port}"], {"HF_HUB_OFFLINE": "1"}
    ) as server:
        until(is_up)
        options = {"url": f"http://127.0.0.1:{port}/v1", "model": str(tmp_path)}
        said = []
        for stream in (False, True):
            client = connect(
                "openai", **options, stream=stream, body={"max_tokens": 4, "temperature": 0}
            )
            said.append(
                [turn.messages[0].split() for turn in (await talk(client, "two", "five"))[1:]]
            )
        assert said[0] == said[1] and [len(words) for words in said[0]] == [4, 4]
