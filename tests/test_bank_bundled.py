import re

import pytest
from helpers import ROOT, bundled, cli

from grader.assignment.catalogue import catalogue
from grader.assignment.recognising import recognise
from grader.i18n import LANGUAGES, localised, speaking

IDS = list(catalogue())


def test_the_bundled_bank_is_sound(search_for_fixes):
    done = cli("bank", "check")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"^ok +(\S+) +[1-9]\d* samples", done.stdout, re.MULTILINE) == IDS


@pytest.mark.parametrize("name", IDS)
def test_an_assignment_speaks_both_languages_and_is_recognised(name, tmp_path):
    exercise = bundled(name)
    assert set(exercise.assignment.title) == set(exercise.assignment.statement) == set(LANGUAGES)
    python = exercise.registry.languages["python"]
    with speaking("ko"):
        stub = exercise.stub(python)
        assert localised(exercise.assignment.statement).splitlines()[0] in stub
    # A program has no function to be known by.
    file = tmp_path / ("work.py" if exercise.cases[0].call.function else python.stub_name(name))
    file.write_text(stub, encoding="utf-8")
    assert recognise(file).id == name
    assert f"`{name}`" in (ROOT / "docs/bank.md").read_text("utf-8")


def test_a_helper_with_the_name_of_another_assignments_function_does_not_confuse(tmp_path):
    file = tmp_path / "work.py"
    file.write_text("def insert(x, xs): ...\ndef permutations(items): ...\n")
    assert recognise(file).id == "permutations"
