import json
import os
import string
from pathlib import Path

import polib
import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from helpers import ROOT, SAMPLES, cli

from grader.cli import doctor, main
from grader.i18n import CATALOGUES, LANGUAGES, _read_catalogue

SOURCES = [("**.py", "python"), ("**.html", "jinja2")]


def messages():
    found = extract_from_dir(ROOT / "grader", SOURCES, {"**.html": {"silent": "false"}}, DEFAULT_KEYWORDS)
    return {message if isinstance(message, str) else message[0] for _file, _line, message, *_rest in found}


def fields(text):
    return {name for _text, name, _format, _conversion in string.Formatter().parse(text) if name}


@pytest.mark.parametrize("language", [each for each in LANGUAGES if each != "en"])
def test_catalogues_hold_every_message_and_no_other(language):
    entries = [entry for file in Path(CATALOGUES, language).glob("*.po") for entry in polib.pofile(file)]
    translated = {entry.msgid for entry in entries if entry.translated()}
    assert sorted(messages() - translated) == []
    assert sorted(translated - messages()) == []
    for entry in entries:
        assert fields(entry.msgstr or entry.msgstr_plural[0]) == fields(entry.msgid), entry.msgid


def test_no_message_hides_in_an_f_string():
    """Babel looks into f-strings only on Python 3.12 and later."""
    assert [file for file in (ROOT / "grader").rglob("*.py") if "{_(" in file.read_text()] == []


def test_korean_changes_the_words_and_no_code_or_key():
    def report(*flags, **environment):
        return json.loads(
            cli("submit", SAMPLES / "never_marks.py", "--json", *flags, env=os.environ | environment).stdout
        )

    english, korean = report("--lang", "en", LANGUAGE="ko"), report(LANGUAGE="", LC_ALL="ko_KR.UTF-8")
    assert '<html lang="ko">' in Path(korean["html"]).read_text()
    assert "호출" in korean["findings"][0]["message"] and english["findings"][0]["message"].isascii()
    assert (list(korean), korean["cases"], korean["score"]) == (list(english), english["cases"], english["score"])
    assert korean["findings"][0]["code"] == english["findings"][0]["code"]


def test_a_catalogue_is_parsed_once_and_again_after_an_edit(monkeypatch):
    file = Path("ko.po")
    for word in ("하나", "둘"):
        file.write_text(f'msgid "word"\nmsgstr "{word}"\n', encoding="utf-8")
        assert _read_catalogue(file).gettext("word") == word
    monkeypatch.delattr(polib, "pofile")
    assert _read_catalogue(file).gettext("word") == "둘"


def test_a_fault_is_reported_in_the_chosen_language(monkeypatch, capsys):
    monkeypatch.delenv("GRADE_DEBUG", raising=False)
    monkeypatch.setattr(doctor, "run", lambda options: 1 / 0)
    assert main(["doctor", "--lang", "ko"]) == 3
    assert "점수가 없습니다" in capsys.readouterr().err


def test_the_stub_is_in_korean_too():
    cli("start", "maze", "--lang", "ko")
    assert "재귀로 작성하세요" in Path("maze.py").read_text()
