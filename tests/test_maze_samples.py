import pytest
import yaml
from helpers import SAMPLES, grade_text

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
