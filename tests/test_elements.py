"""An element is typed in memory, and the documented string everywhere else."""

import json
import pickle

from botsim_core import Finding
from botsim_core.api.element import Element, Kind
from botsim_core.io.records import json_line


def test_an_element_and_its_string_are_interchangeable():
    element = Kind.NODE.of("flow:pay")
    assert {"node:flow:pay": 1}[element] == 1
    read = Element("node:flow:pay")
    assert (read.kind, read.name) == (Kind.NODE, "flow:pay")
    assert Kind.NODE.names([element, "intent:pay", "", "node:end"]) == ["flow:pay", "end"]


def test_a_kind_that_only_a_plugin_knows_keeps_its_text():
    element = Element("topic:billing")
    assert (element, element.kind, element.name) == ("topic:billing", Kind.OTHER, "billing")


def test_an_element_is_stored_as_its_string_and_sent_to_workers_whole():
    element = Kind.INTENT.of("book")
    finding = Finding(
        cause="loop", severity="error", where="", message="", suggestion="", element=element
    )
    assert json.loads(json_line(finding))["element"] == "intent:book"
    assert pickle.loads(pickle.dumps(finding)).element.name == "book"
