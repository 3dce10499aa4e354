"""Nothing that a program can rely on changes by accident."""

import pytest
import surface


@pytest.fixture(scope="module")
def current():
    return surface.current()


def test_nothing_that_was_promised_is_gone_or_changed(current):
    assert surface.broken(surface.promised(), current) == []


def test_nothing_becomes_public_by_accident(current):
    new = dict(current.items() - surface.promised().items())
    assert not new, "To make these public, run: python tests/support/surface.py"


@pytest.mark.parametrize(
    ("new", "keeps"),
    [
        ("(a, b=1, *, c, d=2)", True),
        ("(a, b=1, e=0, *, c, d=2, f=0)", True),
        ("(a=0, b=1, c=0, *, d=2)", True),
        ("(b=1, a=0, *, c, d=2)", False),
        ("(a, *, b=1, c, d=2)", False),
        ("(a, b, *, c, d=2)", False),
        ("(a, b=1, *, c, d=3)", False),
        ("(a, b=1, *, c)", False),
        ("(a, b=1, *, c, d=2, f)", False),
        ("", False),
    ],
)
def test_which_changes_break_a_caller(new, keeps):
    assert surface.keeps("(a, b=1, *, c, d=2)", new) == keeps
