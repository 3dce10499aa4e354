"""Checks and measurements. `nox -l` lists them, and `nox` runs the quick ones."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nox

nox.options.sessions = ["lint", "types", "tests"]
nox.options.reuse_venv = "yes"

KINDS = ("platform", "check", "user", "goals", "language", "nlu", "nlg", "policy-rule")
SOURCES = ["src", *map(str, sorted(Path("plugins").glob("*/src")))]


def install_all(session: nox.Session) -> None:
    """With --no-venv, the environment that is active must hold requirements-dev.txt."""
    if session.venv_backend != "none":
        session.install("-r", "requirements-dev.txt")


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests."""
    install_all(session)
    session.run("pytest", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, formatting and which layer imports which."""
    install_all(session)
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("lint-imports")


@nox.session
def types(session: nox.Session) -> None:
    """Check the source, and the code that `botsim plugins new` writes, with mypy --strict."""
    install_all(session)
    with TemporaryDirectory() as scratch:
        with session.chdir(scratch):
            for kind in KINDS:
                session.run("botsim", "plugins", "new", f"new-{kind}", "--kind", kind, silent=True)
        session.run("mypy", "--strict", *SOURCES, *map(str, Path(scratch).glob("*/src")))


@nox.session
def docs(session: nox.Session) -> None:
    """Build the manual in site/, with warnings as errors."""
    install_all(session)
    session.run("python", "-m", "mkdocs", "build", "--strict", *session.posargs)


@nox.session
def install(session: nox.Session) -> None:
    """Install as users do, in new environments. Name plugins after `--` to try only those."""
    if session.venv_backend != "none":
        session.install("pytest")
    session.run("python", "tests/install/trials.py", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Measure speed and memory, each beside its baseline."""
    install_all(session)
    session.run("python", "tests/benchmarks/speed.py", *session.posargs)


@nox.session(python="3.10")
def rasa(session: nox.Session) -> None:
    """Train and serve a bot on real Rasa, and run against it. BotSIM runs where nox does."""
    session.install("rasa==3.6.21")
    script = ["tests/benchmarks/rasa_live.py", f"{session.bin}/rasa", *session.posargs]
    session.run(sys.executable, *script, external=True)
