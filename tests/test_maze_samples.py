import pytest
import yaml
from helpers import REFERENCE, SAMPLES, bundled, codes, edited, grade_text

EXPECTED = yaml.safe_load((SAMPLES / "expected.yaml").read_text())


def test_every_sample_is_labelled():
    assert {file.name for file in SAMPLES.iterdir() if file.is_file()} - {"expected.yaml"} == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_sample_gets_its_finding(name):
    report, label = grade_text((SAMPLES / name).read_bytes(), name=name), EXPECTED[name]
    if label == "passes":
        assert (report.findings, report.score) == ((), 100)
        return
    first = report.findings[0]
    assert (first.code, first.line) == (label["finding"], label.get("line", first.line))
    assert report.score < 100
    assert first.title and first.message and first.next_step
    if first.case:
        grid = report.example.result.case.data
        assert len(grid) <= 5
        assert grid not in [case.data for case in bundled("maze").cases if case.hidden]


def test_a_mistake_that_no_probe_shows_is_shrunk_from_a_public_case():
    tires = edited(REFERENCE, "N - 1 and y == N - 1:", "N - 1 and y == N - 1 or x == 5 and y == 1:")
    first, second = grade_text(tires), grade_text(tires)
    assert codes(first) == ["wrong-exit"]
    assert len(first.example.result.case.data) == 6
    assert first.example == second.example


def test_a_separate_slip_is_named_after_the_root_cause():
    source = edited((SAMPLES / "leaves_the_exit_open.py").read_text(), "(-1, 0), ", "")
    assert codes(grade_text(source)) == ["missing-direction", "exit-not-coloured"]


def test_a_search_of_its_own_grid_is_told_so():
    [finding] = grade_text(REFERENCE.replace("maze", "grid").replace("N", "SIZE")).findings
    assert "never reads `maze`" in finding.message
