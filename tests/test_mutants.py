import pytest

from grader.languages.python.edits.generation import mutants


def changed_lines(source):
    return {line.strip() for mutant in mutants(source) for line in set(mutant.splitlines()) - set(source.splitlines())}


@pytest.mark.parametrize(
    ("line", "changes"),
    [
        ("return a < b", {"return a <= b", "return a > b", "pass"}),
        ("return a and b", {"return a or b", "return a", "return b", "pass"}),
        ("return a - 1", {"return a + 1", "return a // 1", "return a - 2", "return a - 0", "pass"}),
        ("return f(a)", {"return a", "pass"}),
        ("b = range(a)", {"b = range(a + 1)", "b = range(a - 1)", "b = a", "pass"}),
        ("b = '한', True  # 글", {"b = '', True  # 글", "b = '한', False  # 글", "pass  # 글"}),
    ],
)
def test_each_mutant_changes_one_thing(line, changes):
    assert changed_lines(f"def f(a, b):\r\n    {line}\r\n") == changes


def test_what_cannot_change_a_result_is_left_alone():
    assert changed_lines('def f(a: "int") -> "int":\n    """Doc."""\n    raise E("x")\n\n\nprint(f(1))\n') == {"pass"}


def test_constants_and_programs_are_mutated():
    assert "BASE = 11" in changed_lines("BASE = 10\ndef f(a):\n    return a % BASE\n")
    assert "print(f(input()), 2)" in changed_lines("def f(a):\n    return a\nprint(f(input()), 1)\n")
