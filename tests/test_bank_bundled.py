import re

import pytest
import yaml
from helpers import ROOT, bundled, cli

from grader.assignment.catalogue import catalogue
from grader.assignment.recognising import recognise
from grader.bank.samples import read_sample
from grader.grading.grade import grade_submission
from grader.grading.hints import with_hints
from grader.i18n import LANGUAGES, speaking

IDS = list(catalogue())


@pytest.mark.slow
def test_the_bundled_bank_is_sound(search_for_fixes):
    done = cli("bank", "check")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"^ok +(\S+) +[1-9]\d* samples", done.stdout, re.MULTILINE) == IDS


@pytest.mark.parametrize("name", IDS)
def test_each_wrong_sample_pins_its_line_or_that_it_has_none(name):
    """`grade bank check` holds a sample to a line, but reads `line: null` as any line."""
    folder, exercise = ROOT / "submissions" / name, bundled(name)
    labels = yaml.safe_load((folder / "expected.yaml").read_text())
    wrong = {file: label for file, label in labels.items() if label != "passes"}
    assert wrong and [file for file, label in wrong.items() if "line" not in label] == []
    for file in (file for file, label in wrong.items() if label["line"] is None):
        submission = read_sample(exercise, file)
        first = with_hints(exercise, submission, grade_submission(exercise, submission)).findings[0]
        assert (first.code, first.line) == (wrong[file]["finding"], None), file


@pytest.mark.parametrize("name", IDS)
def test_an_assignment_speaks_both_languages_and_is_recognised(name, tmp_path):
    exercise = bundled(name)
    assert set(exercise.assignment.title) == set(exercise.assignment.statement) == set(LANGUAGES)
    python = exercise.registry.languages["python"]
    with speaking("ko"):
        stub = exercise.stub(python)
        assert exercise.statement.splitlines()[0] in stub
    # A program has no function to be known by.
    file = tmp_path / ("work.py" if exercise.cases[0].call.function else python.stub_name(name))
    file.write_text(stub, encoding="utf-8")
    assert recognise(file).id == name
    assert f"`{name}`" in (ROOT / "docs/write/banks.md").read_text("utf-8")


def test_a_helper_with_the_name_of_another_assignments_function_does_not_confuse(tmp_path):
    file = tmp_path / "work.py"
    file.write_text("def insert(x, xs): ...\ndef permutations(items): ...\n")
    assert recognise(file).id == "permutations"
