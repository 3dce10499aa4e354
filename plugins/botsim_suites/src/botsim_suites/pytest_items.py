"""Collects files of rules and tests, and plays all the chosen items in one run of BotSIM."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

import botsim_core as botsim
from botsim_suites.bot import Bot
from botsim_suites.suite import Suite

_ENDINGS = (".convo.txt", ".yaml", ".yml", ".json")


class Collection:
    """A pytest plugin, registered only once the bot's export is named."""

    def __init__(self, source: Path, config: Path | None, out: Path | None) -> None:
        self.source = source
        self.config = config
        worker = os.environ.get("PYTEST_XDIST_WORKER")
        self.out = out / worker if out and worker else out
        self.files: list[Path] = []
        self._result: botsim.Summary | botsim.BotsimError | None = None

    @cached_property
    def bot(self) -> Bot:
        pipeline = botsim.Pipeline(config=self.config, settings={"run.tests": []})
        options = pipeline.read_settings().checks.options.get("tests", {})
        with TemporaryDirectory(prefix="botsim-") as scratch:
            design = pipeline.parse(self.source, scratch).design
        return Bot(botsim.Context(design=design), options.get("language", ""))

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "SuiteFile | None":
        if not file_path.name.lower().endswith(_ENDINGS):
            return None
        return SuiteFile.from_parent(parent, path=file_path, collection=self)

    def result(self, items: Sequence[pytest.Item]) -> botsim.Summary:
        if self._result is None:
            try:
                self._result = self._run(
                    [item.case for item in items if isinstance(item, CaseItem)]
                )
            except botsim.BotsimError as error:
                self._result = error
        if isinstance(self._result, botsim.BotsimError):
            pytest.fail(str(self._result), pytrace=False)
        return self._result

    def _run(self, cases: Sequence[botsim.Case]) -> botsim.Summary:
        """Only rules need the conversations that cover the design."""
        settings: dict[str, Any] = {
            "run.tests": [str(path) for path in self.files],
            "checks.tests.only": [case.name for case in cases],
        }
        if not any(case.id.startswith("rule:") for case in cases):
            settings["goals.sources"] = []
        with TemporaryDirectory(prefix="botsim-") as scratch:
            out = self.out or scratch
            return botsim.run(
                self.source, out, settings=settings, config=self.config, overwrite=True
            )


class SuiteFile(pytest.File):
    def __init__(self, *, collection: Collection, **others: Any) -> None:
        super().__init__(**others)
        self.collection = collection

    def collect(self) -> Iterator["CaseItem"]:
        is_named = self.session.isinitpath(self.path)
        try:
            suite = Suite({str(self.path): self.path}, self.collection.bot, named=is_named)
        except botsim.BotsimError as error:
            raise self.CollectError(str(error)) from None
        if not suite.cases():
            return
        self.collection.files.append(self.path)
        seen: Counter[str] = Counter()
        for case in suite.cases():
            yield CaseItem.from_parent(self, name=case.name, case=case, namesakes=seen[case.name])
            seen[case.name] += 1


class CaseItem(pytest.Item):
    def __init__(self, *, case: botsim.Case, namesakes: int, **others: Any) -> None:
        super().__init__(**others)
        self.case = case
        self.namesakes = namesakes

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, int(self.case.where.rpartition(":")[2]) - 1, self.name

    def runtest(self) -> None:
        assert isinstance(self.parent, SuiteFile)
        summary = self.parent.collection.result(self.session.items)
        results = summary.suite.cases if summary.suite else ()
        own = [each for each in results if each.name == self.name and self._is_here(each.where)]
        result = own[self.namesakes]
        findings = [finding for finding in summary.findings if finding.element == result.id]
        if result.state == "skipped":
            pytest.skip(result.reason)
        if result.state == "untested":
            pytest.fail(f"Untested: {result.reason}.", pytrace=False)
        for finding in (finding for finding in findings if finding.accepted is None):
            lines = (f"{line.speaker:>4}: {line.text}" for line in finding.transcript)
            pytest.fail("\n".join([f"{finding.where}: {finding.message}", "", *lines]), False)
        if findings:
            pytest.xfail(f"Accepted: {findings[0].accepted}")

    def _is_here(self, where: str) -> bool:
        return Path(where.rpartition(":")[0]).resolve() == self.path.resolve()
