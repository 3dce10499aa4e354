"""Runs of an agent that has several languages."""

import json
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest

from botsim_core import Run, read_summary

FEW = ("--set=goals.chains=0", "--set=goals.seeds_per_intent=0", "--set=run.shrink=false")
WORDS = {
    "en": {
        "order": ["I want tea", "a tea please", "order some tea"],
        "hours": ["when are you open", "opening hours", "what are your hours"],
        "drinks": {"green": ["green tea"], "black": ["black tea"], "mint": ["mint tea"]},
        "ask": "Which tea would you like?",
        "done": "One $session.params.drink is on its way.",
        "open": "We are open every day.",
        "miss": "Sorry, I did not get that.",
    },
    "es": {
        "order": ["quiero un té", "un té por favor", "pedir un té"],
        "hours": ["cuándo abren", "horario de apertura", "cuál es el horario"],
        "drinks": {"green": ["verde"], "black": ["negro"], "mint": ["menta"]},
        "ask": "¿Qué té desea?",
        "done": "Un $session.params.drink está en camino.",
        "open": "Abrimos todos los días.",
        "miss": "Lo siento, no lo he entendido.",
    },
    "de": {
        "order": ["ich möchte Tee", "einen Tee bitte", "Tee bestellen"],
        "hours": ["wann ist offen", "Öffnungszeiten", "wie lange habt ihr auf"],
        "drinks": {"green": ["grün"], "black": ["schwarz"], "mint": ["Minze"]},
        "ask": "Welchen Tee möchten Sie?",
        "done": "Ein $session.params.drink ist unterwegs.",
        "open": "Wir haben jeden Tag geöffnet.",
        "miss": "Das habe ich leider nicht verstanden.",
    },
}


@pytest.fixture
def shop(cx):
    """A tea shop in English and Spanish. A keyword changes a language's words, and None drops."""

    def build(listed=(), **changes):
        words = {c: WORDS[c] | changes.get(c, {}) for c in dict.fromkeys(["en", "es", *changes])}

        def says(key):
            texts = [(c, own[key]) for c, own in words.items() if own[key]]
            lists = [(c, [t] if isinstance(t, str) else t) for c, t in texts]
            return {"messages": [m for c, t in lists for m in cx.says(*t, language=c)["messages"]]}

        def route(key, **more):
            return cx.route(**more) | {"triggerFulfillment": says(key)}

        field = cx.field("drink", "@drink", "?", route("ask", event="sys.no-match-default"))
        field["fillBehavior"]["initialPromptFulfillment"] = says("ask")
        filled = route("done", when='$page.params.status = "FINAL"', to="End Session")
        files = {}
        for code, own in words.items():
            for name in ("order", "hours"):
                phrases = [{"parts": [{"text": text}]} for text in own[name] or ()]
                files[f"intents/{name}/trainingPhrases/{code}.json"] = {"trainingPhrases": phrases}
            entries = [{"value": v, "synonyms": s} for v, s in (own["drinks"] or {}).items()]
            files[f"entityTypes/drink/entities/{code}.json"] = {"entities": entries}
        agent = cx.agent(
            cx.route(on="order", to="Order"),
            route("open", on="hours"),
            route("miss", event="sys.no-match-default"),
            pages={"Order": cx.page(field, filled)},
            entities={"drink": {}},
            supportedLanguageCodes=[*list(words)[1:], *listed],
            displayName="Tea shop",
        )
        return cx.write(agent, files)

    return build


def said(folder, language):
    episodes = Run(folder).in_language(language).episodes()
    return {line.text for e in episodes for line in e.transcript if line.speaker == "user"}


def missing(botsim, agent, *flags):
    findings = json.loads(botsim("lint", agent, "--json", *flags).out)["findings"]
    return [finding for finding in findings if finding["cause"] == "missing_translation"]


def test_every_language_is_tested_and_reported(botsim, shop):
    result = botsim("run", shop(listed=["en-US"]), "--out=run", *FEW)
    summary = json.loads(Path("run/summary.json").read_text())
    assert (result.code, summary["findings"]) == (0, [])
    assert {c: own["locales"] for c, own in summary["languages"].items()} == {
        "en": ["en-us"],
        "es": [],
    }
    totals = [own["episodes"]["total"] for own in summary["languages"].values()]
    assert min(totals) > 0
    assert sum(totals) == summary["episodes"]["total"]
    assert "quiero un té" in said("run", "es") - said("run", "en")
    assert all(e.id.endswith("-es") == (e.language == "es") for e in Run("run").episodes())
    assert "en (with en-us): Passed" in result.out
    assert "| es | Passed |" in Path("run/summary.md").read_text()
    assert 'id="languages"' in Path("run/report.html").read_text()
    cases = ET.parse("run/junit.xml").findall(".//testsuite[@name='languages']/testcase")
    assert [case.get("name") for case in cases] == ["en", "es"]
    hours = next(e for e in Run("run").in_language("es").episodes() if e.intent == "hours")
    assert "Abrimos" in botsim("replay", "run", hours.id).out
    assert botsim("dialogflow", "test-cases", "run", "--out=cases").code == 0
    assert '"languageCode": "es"' in next(Path("cases/testCases").glob("*-es.json")).read_text()


def test_a_fault_in_one_translation_fails_that_language_alone(botsim, shop):
    agent = shop(es={"done": "Un $sesión.params.drink está en camino."})
    result = botsim("run", agent, "--out=run", *FEW)
    summary = read_summary(Run("run"))
    assert {code: own.verdict.exit_code for code, own in summary.languages.items()} == {
        "en": 0,
        "es": 1,
    }
    assert [(f.cause, f.languages) for f in summary.findings] == [("unfilled_placeholder", ("es",))]
    assert (result.code, "1 error, in es." in result.out) == (1, True)
    narrowed = botsim("run", agent, "--out=english", "--language=EN", *FEW)
    assert (narrowed.code, "Not tested: the language es" in narrowed.out) == (0, True)
    compared = botsim("compare", "run", "english")
    assert (compared.code, "Not tried again: 1" in compared.out) == (3, True)


def test_one_root_has_one_id_and_one_acceptance(botsim, shop):
    mute = {"open": None}
    agent = shop(en=mute, es=mute)
    assert botsim("run", agent, "--out=all", *FEW).code == 1
    [finding] = [f for f in read_summary(Run("all")).findings if f.severity == "error"]
    assert finding.languages == ("en", "es")
    assert finding.count == sum(e.outcome == "failed" for e in Run("all").episodes())
    assert botsim("run", shop(en=mute), "--out=before", *FEW).code == 1
    assert botsim("compare", "before", "all").code == 1
    assert botsim("accept", "all", finding.id, "--reason=Known.").code == 0
    assert botsim("report", "all", "--check").code == 0
    assert botsim("run", agent, "--out=es", "--language=es", *FEW).code == 0
    assert finding.id in [f.id for f in read_summary(Run("es")).findings if f.accepted]
    assert {e.id: e.transcript for e in Run("es").episodes()} == {
        e.id: e.transcript for e in Run("all").in_language("es").episodes()
    }


@pytest.mark.parametrize(
    ("changes", "language", "quoted", "file"),
    [
        ({"es": {"open": None}}, "es", "We are open every day.", "Default Start Flow.json"),
        ({"en": {"open": None}}, "en", "Abrimos todos los días.", "Default Start Flow.json"),
        ({"en": {"open": ["We are open.", "Come by!"]}}, "es", "Come by!", "Start Flow.json"),
        ({"es": {"hours": None}}, "es", "when are you open", "hours.json"),
        ({"es": {"drinks": None}}, "es", "green tea", "drink.json"),
        ({"es": {"drinks": {"green": ["verde"], "black": ["negro"]}}}, "es", "mint", "drink.json"),
        ({"es": {"done": "Ya está en camino."}}, "es", "One {drink} is on", "Order.json"),
    ],
)
def test_what_one_language_lacks_is_quoted(botsim, shop, changes, language, quoted, file):
    [finding] = missing(botsim, shop(**changes))
    assert (finding["languages"], finding["severity"]) == ([language], "warning")
    assert quoted in finding["message"]
    assert file in finding["where"]


def test_joined_messages_and_translated_values_lack_nothing(botsim, shop):
    english = {"open": ["We are open.", "Come by!"]}
    spanish = {"open": "Estamos abiertos. ¡Venga!", "drinks": {"verde": [], "negro": []}}
    assert missing(botsim, shop(en=english, es=spanish)) == []


def test_an_accepted_lack_excuses_no_other_language(botsim, shop):
    botsim("run", shop(es={"open": None}, de={}), "--out=run", "--language=es", *FEW)
    [finding] = read_summary(Run("run")).findings
    assert (finding.cause, finding.severity) == ("missing_translation", "error")
    botsim("accept", "run", finding.id, "--reason=Soon.")
    found = missing(botsim, shop(es={"open": None}, de={"open": None}))
    assert {(*f["languages"], f["accepted"]) for f in found} == {("de", None), ("es", "Soon.")}


def test_an_es_prompt_that_is_missing(botsim, es):
    size = es.parameter("size", "@sys.number", "Which size?")
    french = {"type": "0", "lang": "fr", "speech": "Bien."}
    agent = es.agent(
        es.intent("buy", ["buy"], "Good.", french, takes=[size]),
        supportedLanguages=["fr"],
        files={"intents/buy_usersays_fr.json": [{"data": [{"text": "acheter"}]}]},
    )
    [finding] = missing(botsim, agent)
    assert (finding["languages"], "Which size?" in finding["message"]) == (["fr"], True)


@pytest.mark.parametrize("flags", [(), ("--language=ko",)])
def test_a_language_that_is_only_declared_neither_aborts_nor_passes(botsim, shop, flags):
    result = botsim("run", shop(listed=["ko"]), "--out=run", "--episodes=12", *flags, *FEW)
    summary = read_summary(Run("run"))
    assert result.code in (1, 3)
    assert summary.languages["ko"].verdict.exit_code in (1, 3)
    [finding] = summary.findings
    assert (finding.languages, 'hardly translated into "ko"' in finding.message) == (("ko",), True)


@pytest.mark.parametrize("code", ["fr", "es-MX", "Spanish!"])
def test_a_language_that_the_export_lacks_is_refused(botsim, shop, code):
    result = botsim("run", shop(), "--out=run", "--language", code)
    assert (result.code, "The export has: en, es." in result.err) == (2, True)
    assert not Path("run").exists()


def test_stages_workers_and_resuming_keep_the_languages(botsim, shop):
    agent = shop()
    assert botsim("parse", agent, "--out=run", *FEW).code == 0
    assert botsim("goals", "run", "--episodes=7").code == 0
    assert [goal.language for goal in Run("run").goals()] == [*["en", "es"] * 3, "en"]
    assert botsim("simulate", "run", "--set=run.languages=es").code == 2
    assert botsim("simulate", "run", "--workers=2").code == 0
    whole = {e.id: (e.language, e.outcome, e.transcript) for e in Run("run").episodes()}
    assert {outcome for _, outcome, _ in whole.values()} == {"passed"}
    log = Path("run/episodes.jsonl")
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:2]))
    refused = botsim("run", agent, "--out=run", "--resume", "--language=es")
    assert (refused.code, "changes its languages" in refused.err) == (2, True)
    assert botsim("run", agent, "--out=run", "--resume", "--workers=1").code != 2
    assert {e.id: (e.language, e.outcome, e.transcript) for e in Run("run").episodes()} == whole


def test_the_folder_of_languages_is_guarded(botsim, shop):
    agent, theirs = shop(), Path("run/languages/es/design.json")
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    result = botsim("parse", agent, "--out=run")
    assert (result.code, "BotSIM did not write" in result.err) == (2, True)
    assert theirs.read_text() == "mine"
    theirs.unlink()
    assert botsim("parse", agent, "--out=run").code == 0
    assert botsim("parse", theirs, "--out=run", "--overwrite").code == 2
    assert botsim("parse", agent, "--out=run", "--overwrite", "--language=es").code == 0
    assert [p.as_posix() for p in Path("run/languages").glob("*/*")] == [
        "run/languages/en/design.json"
    ]
    assert botsim("parse", agent, "--out=run", "--overwrite", "--language=en").code == 0
    assert not Path("run/languages").exists()


BOT = """
from pathlib import Path
from botsim_core import Context, Session
from botsim_dialogflow.cx.emulator.client import EmulatorClient
from botsim_dialogflow.cx.options import EmulatorOptions

def client(code):
    context = Context(source=Path({agent!r}), parser_options={{"language": code}})
    return EmulatorClient(EmulatorOptions(), context)

CLIENTS, TALKS = {{code: client(code) for code in ("en", "es")}}, {{}}

async def told(session, text, language):
    if session not in TALKS:
        TALKS[session] = await CLIENTS[language].open(Session(id=session))
    return list((await TALKS[session].send(text)).messages)

async def untold(session, text):
    return await told(session, text, "en")
"""


def test_a_client_that_cannot_tell_the_language_blames_nobody(botsim, shop, request):
    agent = shop()
    Path("tea_bot.py").write_text(BOT.format(agent=str(agent)))
    request.addfinalizer(lambda: sys.modules.pop("tea_bot", None))

    def run(function, *flags):
        target = f"--set=client.target=tea_bot:{function}"
        result = botsim("run", agent, "--out=run", "--overwrite", target, *flags, *FEW)
        return result, [episode.language for episode in Run("run").episodes()]

    result, languages = run("untold", "--episodes=40")
    assert (result.code, languages) == (3, ["en"] * 40)
    assert "a parameter named language" in result.out
    assert run("untold", "--language=en")[0].code == 0
    assert set(run("untold", "--language=es")[1]) == {"es"}
    result, languages = run("told")
    assert (result.code, set(languages)) == (0, {"en", "es"})
    # The goals of both languages are there by now.
    botsim("simulate", "run", "--overwrite", "--set=client.target=tea_bot:untold")
    assert {episode.language for episode in Run("run").episodes()} == {"en"}
    assert botsim("report", "run", "--check").code == 3


def test_the_overlay_and_the_sheet_keep_to_their_languages(botsim, shop):
    Path("botsim.overlay.toml").write_text(
        """
        values.drink = ["green tea"]
        templates.inform = ["make it {value}"]
        paraphrases.order = ["I want tea now"]
        [languages.ES]
        values.drink = ["menta"]
        values.size = ["grande"]
        paraphrases.order = ["quiero un té ahora"]
        [languages.fr]
        yes = ["oui"]
        """
    )
    Path("real.csv").write_text("intent,text,language\nhours,your hours,\nhours,el horario,es_ES\n")
    botsim("run", shop(), "--out=run", "--utterances=real.csv", *FEW)
    english, spanish = said("run", "en"), said("run", "es")
    assert {"I want tea now", "your hours"} <= english - spanish
    assert {"quiero un té ahora", "el horario"} <= spanish - english
    assert any("menta" in text for text in spanish)
    assert not any("make it" in text or "green" in text for text in spanish)
    assert [entry.partition(":")[0] for entry in read_summary(Run("run")).stale] == [
        "languages.ES.values",
        "languages",
    ]


def test_fixes_go_into_their_own_languages_files(botsim, es):
    french = {"type": "0", "lang": "fr", "speech": "Vendu."}
    fallback = es.fallback()
    fallback["responses"][0]["messages"].append({**french, "speech": "Pardon ?"})
    agent = es.agent(
        es.intent("buy", ["buy"], "Sold.", french),
        fallback,
        supportedLanguages=["fr"],
        files={"intents/buy_usersays_fr.json": [{"data": [{"text": "acheter"}]}]},
    )
    Path("real.csv").write_text(
        "intent,text,language\nbuy,I will take it,en\nbuy,je le prends,fr\n"
    )
    botsim("run", agent, "--out=run", "--utterances=real.csv", "--set=goals.eval_share=0", *FEW)
    assert botsim("remediate", "run").code == 0
    with zipfile.ZipFile("run/fixes/import/import.zip") as archive:
        files = {
            c: json.loads(archive.read(f"intents/buy_usersays_{c}.json")) for c in ("en", "fr")
        }
    assert {code: [p["data"][0]["text"] for p in own] for code, own in files.items()} == {
        "en": ["buy", "I will take it"],
        "fr": ["acheter", "je le prends"],
    }


def test_chat_and_mutate_take_a_language(botsim, shop):
    agent = shop()
    assert "Abrimos" in botsim("chat", agent, "--language=es", input="cuándo abren\n").out
    flags = ("mutate", agent, "--mutants=1", "--json", *FEW)
    one, both = (
        json.loads(botsim(*flags, *more).out) for more in ((), ("--language=en", "--language=es"))
    )
    assert both["goals"] > one["goals"] > 0


def test_rules_and_tests_hold_in_their_own_languages(botsim, shop):
    Path("tests.yaml").write_text(
        "rules:\n"
        "- {name: no mint, never: {slots: {drink: mint}}}\n"
        "- {name: english, when: {intent: hours}, always: {says: every day}}\n"
        "- {name: both, when: {intent: hours}, always: {says: {en: every day, es: a veces}}}\n"
        "tests:\n"
        "- {name: es, language: es, steps: [{user: cuándo abren, expect: {says: Abrimos}}]}\n"
        "- {name: us, language: en_US, steps: [{user: opening hours, expect: {says: We are}}]}\n"
    )

    def run(*flags):
        botsim("run", agent, "--out=run", "--overwrite", "--tests=tests.yaml", *FEW, *flags)
        summary = read_summary(Run("run"))
        return summary, [case.state for case in summary.suite.cases]

    agent = shop(listed=["en-US"])
    summary, states = run()
    assert states == ["failed", "passed", "failed", "passed", "passed"]
    assert {f.element: f.languages for f in summary.findings} == {
        "rule:no mint": ("en", "es"),
        "rule:both": ("es",),
    }
    summary, states = run("--language=es")
    assert states == ["failed", "skipped", "failed", "passed", "skipped"]
    assert "2 of your rules and tests" in summary.verdict.not_tested[-1]


def test_cx_test_cases_are_run_in_their_languages(botsim, shop):
    def states(agent):
        flags = ("--out=again", "--overwrite", "--tests=cases", "--set=goals.sources=")
        botsim("run", agent, *flags)
        return {case.name: case for case in read_summary(Run("again")).suite.cases}

    agent = shop(en={"ask": "Which tea would you like?"})
    botsim("run", agent, "--out=run", "--episodes=8", *FEW)
    botsim("dialogflow", "test-cases", "run", "--out=cases")
    sound = states(agent)
    assert {case.state for case in sound.values()} == {"passed"}
    assert any(name.endswith("-es") for name in sound)
    cases = (json.loads(path.read_text()) for path in sorted(Path("cases/testCases").iterdir()))
    case = next(case for case in cases if len(case["testCaseConversationTurns"]) == 2)
    for name, old, new in (
        ("page", '"name": "Order"', '"name": "Start Page"'),
        ("intent", '"name": "order"', '"name": "hours"'),
        ("words", '"textResponses": [', '"textResponses": [{"text": ["Welcome!"]}, '),
        ("tracked", '"testConfig": {}', '"testConfig": {"trackingParameters": ["size"]}'),
        ("elsewhere", '"testConfig": {}', '"testConfig": {"page": "Order"}'),
        ("injected", '"userInput": {', '"userInput": {"injectedParameters": {"vip": 1}, '),
    ):
        text = json.dumps(case | {"displayName": name})
        assert old in text
        text = text.replace(old, new).replace(
            '"sessionParameters": {}', '"sessionParameters": {"size": 1}'
        )
        Path(f"cases/{name}.json").write_text(text)
    found = {name: case.state for name, case in states(agent).items() if name not in sound}
    assert found == dict.fromkeys(("page", "intent", "words", "tracked"), "failed") | {
        "elsewhere": "untested",
        "injected": "untested",
    }
