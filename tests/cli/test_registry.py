"""Plugins that are installed, sound or not."""

import json
import sys

import pytest

PLUGIN = """
from botsim_core import Component, hookimpl

@hookimpl
def botsim_nlg():
    return [Component(name="shout", summary="Shouts.", factory=lambda *_: Shout())]

class Shout:
    async def word(self, draft):
        return draft.text + "!"
"""


@pytest.fixture
def install(botsim, tmp_path):
    """Put a distribution with an entry point on the path."""

    def write(source, core="botsim-core>=0.1"):
        info = tmp_path / "site" / "botsim_acme-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: botsim-acme\nVersion: 1.0\nRequires-Dist: {core}\n"
        )
        (info / "entry_points.txt").write_text("[botsim]\nacme = botsim_acme\n")
        (info.parent / "botsim_acme.py").write_text(source)
        sys.path.insert(0, str(info.parent))

    yield write
    sys.modules.pop("botsim_acme", None)


def test_a_plugin_changes_no_run_until_it_is_chosen(install, play, Shop):
    install(PLUGIN)
    for flags, shouts in (([], False), (["--set", "nlg.name=shout"], True)):
        assert play(bot := Shop(), *flags).code == 0
        assert any(text.endswith("!") for _, text in bot.heard) == shouts


def test_an_nlg_that_words_every_answer_excuses_no_refused_value(install, play, Shop):
    class Deaf(Shop):
        def ask(self, pattern, *texts):
            return super().ask(pattern.replace("|late", ""), *texts)

    install(PLUGIN)
    run = play(Deaf(), "--set", "nlg.name=shout")
    assert (run.code, ("failed", "entity_missed") in run.verdicts()) == (1, True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"shout"', '"template"', "brings the nlg 'template', and so does botsim-core"),
        ("botsim_nlg", "botsim_nlgs", "unknown hook 'botsim_nlgs'. Did you mean 'botsim_nlg'"),
        ("@hookimpl", "", "needs the decorator @hookimpl"),
        ("botsim_nlg()", "botsim_nlg(config)", "config"),
        ("@hookimpl\ndef botsim_nlg", "def botsim_nlgs", "unknown hook 'botsim_nlgs'"),
        ("summary=", "options=dict, summary=", "must be an attrs class"),
        ("Shout())]", "Shout())][0]", "must return a list"),
        ("class Shout", "raise SystemExit('no licence')\nclass Shout", "no licence"),
        ("return [Component", "return [dict", "must return Component objects"),
        ("from botsim_core", "from lost_library", "lost_library"),
    ],
)
def test_a_broken_plugin_is_listed_and_fails_only_a_run_that_chooses_it(
    botsim, install, play, Shop, old, new, message
):
    install(PLUGIN.replace(old, new))
    listed = json.loads(botsim("plugins", "list", "--json").out)
    (broken,) = listed["broken"]
    assert (broken["package"], message in broken["error"]) == ("botsim-acme", True)
    assert "botsim-acme" not in {component["package"] for component in listed["components"]}
    assert play(Shop()).code == 0
    chosen = play(Shop(), "--set", "nlg.name=shout")
    assert (chosen.code, "The plugin botsim-acme is broken" in chosen.err) == (2, True)


@pytest.mark.parametrize("old", ["Shout())", 'draft.text + "!"'])
def test_what_a_component_raises_names_its_package(install, play, Shop, old):
    install(PLUGIN.replace(old, "1 / 0" + ")" * old.endswith("))")))
    run = play(Shop(), "--set", "nlg.name=shout")
    assert run.code == 2
    assert "The nlg 'shout' of the plugin botsim-acme failed: ZeroDivisionError" in run.err


def test_a_disabled_plugin_is_not_imported(botsim, install):
    install(PLUGIN)
    out = botsim("plugins", "list", "--set", "plugins.disabled=acme").out
    assert "disabled botsim-acme" in out
    assert "botsim_acme" not in sys.modules


def test_a_disabled_plugin_loses_its_commands(botsim, install, tmp_path):
    command = "Command(name='wave', summary='Waves.', load=lambda: lambda: None)"
    hook = f"@hookimpl\ndef botsim_commands(): return [{command}]"
    install(f"{PLUGIN}\nfrom botsim_core import Command\n{hook}")
    assert (botsim("wave").code, "Waves." in botsim("--help").out) == (0, True)
    (tmp_path / "botsim.toml").write_text("[plugins]\ndisabled = ['botsim_acme']\n")
    assert (botsim("wave").code, "Waves." in botsim("--help").out) == (2, False)


def test_a_misspelt_disabled_plugin_is_pointed_out(botsim, install):
    install(PLUGIN)
    result = botsim("plugins", "list", "--set", "plugins.disabled=acne")
    assert "no plugin is named 'acne'. Did you mean 'acme'?" in result.err


@pytest.mark.parametrize(
    ("core", "refused"),
    [
        ("botsim-core<0.1", True),
        ("BotSIM_Core[emulation] (>=99,<100)", True),
        ("botsim-core>=99; extra == 'next'", False),
        ("botsim-core-tools>=99", False),
    ],
)
def test_a_plugin_for_another_api_is_refused_before_its_import(botsim, install, core, refused):
    install(PLUGIN, core)
    out = botsim("plugins", "list").out
    assert ("botsim-acme was written for the plugin API of botsim-core" in out) == refused
    assert ("botsim_acme" in sys.modules) != refused


def test_the_list_tells_all_about_a_component(botsim, install):
    fields = "\n".join(
        f"    {line}"
        for line in (
            "voice: str",
            "marks: tuple[str, ...] = ('!',)",
            "key: str = field(default='hidden', repr=False)",
        )
    )
    options = f"from attrs import field, frozen\n@frozen\nclass Options:\n{fields}\n"
    install(options + PLUGIN.replace("summary=", "options=Options, summary="))
    lines = [
        "nlg shout  (botsim-acme 1.0)",
        "Shouts.",
        'Options: voice (required), marks=["!"], key',
    ]
    assert "\n  ".join(lines) + "\n" in botsim("plugins", "list").out


@pytest.mark.parametrize(
    ("name", "hint"), [("shuot", "Did you mean 'shout'?"), ("fuzzy", "The nlu 'fuzzy' is another")]
)
def test_choosing_what_is_not_installed_names_the_near_matches(install, play, Shop, name, hint):
    install(PLUGIN)
    run = play(Shop(), "--set", f"nlg.name={name}")
    assert (run.code, hint in run.err) == (2, True)
