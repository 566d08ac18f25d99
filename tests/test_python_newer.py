"""Our rewriting, `forbid` and the edits of the fix search, on the syntax that each Python added."""

import ast
import sys

import pytest
from helpers import bundled, codes, grade_text

from grader.languages.python.plugin import Python

BODY = "    return 1 if n < 2 else n * factorial(n - 1)\n"
SINCE = {
    (3, 10): {
        "match": "def factorial(n):\n    match n:\n        case 0 | 1: return 1\n        case int(k) if k > 1: return k * factorial(k - 1)\n",
        "dataclass": "from dataclasses import dataclass\nfrom typing import ClassVar\n@dataclass(slots=True)\nclass Box:\n    made: ClassVar[int] = 0\n    n: int\n"
        "def factorial(n: int | None):\n    n = Box(n).n\n" + BODY,
    },
    (3, 11): {
        "except star": "def factorial(n):\n    try:\n        raise ExceptionGroup('', [ValueError()])\n    except* ValueError as group:\n        for each in group.exceptions: pass\n" + BODY,
    },
    (3, 12): {
        "type parameters": "type Pair[T] = tuple[T, T]\nclass Box[T: int]:\n    held: T\ndef factorial[T: (int, float), *Ts, **P](n: T) -> T:\n    type Own = list[T]\n" + BODY,
        "nested quotes": "def factorial(n):\n    return 1 if n < 2 else int(f\"{n * int(f\"{factorial(n - 1)}\")}\")\n",
    },
    (3, 13): {"type defaults": "def factorial[T = int](n: T) -> T:\n" + BODY},
    (3, 14): {
        "template": "def factorial(n):\n    return 1 if n < 2 else n * t'{factorial(n - 1)!r:>{n}} {n=}'.values[0]\n",
        "bare except list": "def factorial(n):\n    try:\n        1 / 0\n    except ValueError, ZeroDivisionError:\n        pass\n" + BODY,
        "late annotations": "from dataclasses import dataclass\nsize: Later = 1\nif size:\n    other: Never[int] = 2\n@dataclass\nclass Link:\n    n: int\n    rest: Link | None = None\n"
        "def factorial(n: Later) -> Never:\n    n = Link(n).n\n" + BODY + "last: Later = 3\n",
    },
}  # fmt: skip
SOURCES = {
    name: text for version, texts in SINCE.items() if version <= sys.version_info for name, text in texts.items()
}


@pytest.mark.parametrize("name", SOURCES)
def test_it_gets_full_marks(name):
    assert codes(grade_text(SOURCES[name], bundled("factorial"))) == []


@pytest.mark.parametrize("name", SOURCES)
def test_it_can_be_edited(name):
    source = SOURCES[name]
    assert "factorial" in Python().defines(source)
    assert any(
        "n + 1" in edit.apply(source) or "k + 1" in edit.apply(source) for edit in Python().edits(source, source)
    )
    assert [ast.parse(mutant) for mutant in Python().mutants(source)]
