"""Install BotSIM as its users do, in new environments outside the checkout: `nox -s install`.

Arguments choose among the trials: `core`, `new`, and each plugin's name, such as `rasa`.
"""

import json
import runpy
import shutil
import sys
import threading
import time
import tomllib
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from environment import Environment, Failure, call, expect, summary_of

ROOT = Path(__file__).resolve().parents[2]
PLUGINS = {
    p.parent.name.removeprefix("botsim_"): p.parent.relative_to(ROOT)
    for p in sorted(ROOT.glob("plugins/*/pyproject.toml"))
}
KINDS = ("platform", "check", "user", "goals", "language", "nlu", "nlg", "policy-rule")
WAYS = ("wheel", "git")
DEMOS = """
import json
from botsim_core.plugins.registry import Registry
demos = {p.name: p.demo for p in Registry.discover().of_kind("parser") if p.demo}
print(json.dumps({name: [str(d.source), dict(d.settings)] for name, d in demos.items()}))
"""
# The setting that chooses a component, for the kinds that can be tried on the core's demo.
SETTINGS = {"nlu": "nlu.name", "policy rule": "policy.rules", "executor": "executor.name"}


class Sources:
    """A git repository of the working tree as it is now, and wheels that are built from it."""

    def __init__(self, scratch):
        self.repository, self.wheels = scratch / "repository", scratch / "wheels"
        for name in call("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
            if (ROOT / name).is_file():
                (self.repository / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.repository / name)
        who = ("-c", "user.name=BotSIM", "-c", "user.email=botsim@example.com")
        for command in (["init"], ["add", "."], [*who, "commit", "--no-gpg-sign", "-m", "Trial"]):
            call("git", *command, cwd=self.repository)

    def target(self, way, folder=Path()):
        if way == "git":
            part = f"#subdirectory={folder.as_posix()}" if folder.name else ""
            return f"git+{self.repository.as_uri()}{part}"
        out, source = self.wheels / (folder.name or "core"), self.repository / folder / "src"
        if not out.exists():
            pip = (sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", out)
            call(*pip, source.parent, cwd=self.repository)
        (wheel,) = out.glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            held = set(archive.namelist())
        files = {
            path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()
        }
        expect(files <= held, f"{wheel.name} lacks {sorted(files - held)}")
        return wheel


def try_demo(env, *name):
    findings = env.played("demo", *name)["findings"]
    expect(any(f["severity"] == "error" for f in findings), f"demo {name} found no planted fault")


def try_core(env, sources, way):
    env.install(sources.target(way))
    try_demo(env)
    heavy = env.packages() & {"torch", "numpy", "scikit-learn", "pytest"}
    expect(not heavy, f"the core brings {heavy}")
    # The kit needs pytest, and the stand-in models the extra `emulation`.
    missing = set(env.missing_imports("botsim_core")) - {
        "pytest",
        "dateparser",
        "numpy",
        "scipy",
        "sklearn",
    }
    expect(not missing, f"the core does not declare {missing}")


def try_new(env, sources):
    env.install(sources.target("wheel"))
    env.run("botsim", "plugins", "new", "acme")
    env.install("./botsim_acme")
    try_demo(env, "acme")
    env.install("pytest")
    outputs = [env.run("pytest", "botsim_acme")]
    for kind in (kind for kind in KINDS if kind != "platform"):
        name = f"acme_{kind.replace('-', '_')}"
        env.run("botsim", "plugins", "new", name, "--kind", kind)
        env.install("-e", f"./botsim_{name}")
        outputs.append(env.run("pytest", f"botsim_{name}"))
    expect("skipped" not in "".join(outputs), f"tests were skipped: {outputs}")


def try_plugin(env, sources, name):
    """The second way finds the other libraries in place, and installs our two packages anew."""
    folder, package = PLUGINS[name], f"botsim-{name.replace('_', '-')}"
    for way in WAYS:
        env.run("pip", "uninstall", "-y", "botsim-core", package)
        env.install(sources.target(way), sources.target(way, folder))
        env.run("pip", "check")
        listed = json.loads(env.run("botsim", "plugins", "list", "--json"))
        own = [c for c in listed["components"] if c["package"] == package]
        expect(own and not listed["broken"], f"{package} is not discovered: {listed['broken']}")
        expect(("torch" in env.packages()) == (name == "neural"), "only neural may bring torch")
        try_components(env, own, sources.repository / folder)
    project = tomllib.loads((ROOT / folder / "pyproject.toml").read_text(encoding="utf-8"))[
        "project"
    ]
    extras = project.get("optional-dependencies", {})
    needs = [need for extra, group in extras.items() if extra != "test" for need in group]
    if needs and env.missing_imports(folder.name):
        env.install(*needs)
    missing = env.missing_imports(folder.name)
    expect(not missing, f"{package} does not declare {missing}")


def try_components(env, components, folder):
    demos = json.loads(env.run("python", "-c", DEMOS))
    source, settings = demos["design"]
    for kind, name in ((c["kind"], c["name"]) for c in components):
        if kind == "command":
            env.run("botsim", name, "--help")
        elif kind == "parser":
            expect(name in (*demos, *OTHER_JOBS), f"give {name} a demo, or an entry in OTHER_JOBS")
            if name in demos:
                try_demo(env, name)
            if name in OTHER_JOBS:
                OTHER_JOBS[name](env, folder)
        elif kind in SETTINGS:
            flags = [f"--set={k}={v}" for k, v in {**settings, SETTINGS[kind]: name}.items()]
            env.played("run", source, *flags, codes=(1,))


def run_rasa(env, folder):
    """Real Rasa needs an older Python, so its recorded replies stand in for it."""
    tests, run = folder / "tests", env.new_run()
    with runpy.run_path(str(tests / "conftest.py"))["Replay"]("sound") as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env.run("botsim", "parse", tests / "workshop", "--out", run)
        env.run("botsim", "goals", run)
        shutil.copy(tests / "recorded" / "goals.jsonl", run)
        env.run("botsim", "simulate", run, "--set", f"client.url={server.url}")
        server.shutdown()
    summary_of(run)


# A platform's main job, where no demo shows it.
OTHER_JOBS = {"rasa": run_rasa}


def main(names):
    trials = {
        "core": [(try_core, way) for way in WAYS],
        "new": [(try_new,)],
        **{name: [(try_plugin, name)] for name in PLUGINS},
    }
    names = [
        name.rstrip("/").rpartition("/")[2].replace("-", "_").removeprefix("botsim_")
        for name in names
    ]
    if unknown := [name for name in names if name not in trials]:
        sys.exit(f"There is no trial {unknown[0]!r}. Choose among {', '.join(trials)}.")
    failed = False
    with TemporaryDirectory(prefix="botsim-install-") as scratch:
        sources = Sources(Path(scratch))
        for name in names or trials:
            for trial, *args in trials[name]:
                began, outcome = time.monotonic(), "ok"
                with TemporaryDirectory(dir=scratch) as folder:
                    try:
                        trial(Environment(folder), sources, *args)
                    except Failure as failure:
                        failed, outcome = True, f"FAILED: {failure}"
                label = " ".join(dict.fromkeys([name, *args]))
                print(f"{label} ({time.monotonic() - began:.0f} s): {outcome}", flush=True)
    sys.exit(int(failed))


if __name__ == "__main__":
    main(sys.argv[1:])
