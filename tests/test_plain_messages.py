"""Messages show the student's own names, and code as code."""

import pytest
from helpers import bundled, grade_text

from grader.feedback.templating import prose


def test_backticks_become_code_and_nothing_else_becomes_markup():
    assert prose("Write `a < b`, not <b>.") == "Write <code>a &lt; b</code>, not &lt;b&gt;."


@pytest.mark.parametrize(
    ("before", "variables"), [("", {}), ("import math\ndef move(): pass\ndiscs = 3\n", {"discs": "3"})]
)
def test_a_stuck_top_level_loop_shows_only_the_students_variables(before, variables):
    stop = grade_text(before + "while True:\n    pass\n", bundled("hanoi")).results[0].run.stop
    assert (stop.reason, stop.variables) == ("loop", variables)
