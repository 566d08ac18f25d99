"""The language of messages. Catalogues are the .po files in locale/<language>/."""

import gettext
import io
import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "ko")
CATALOGUES = Path(__file__).parent / "locale"

Text = str | dict[str, str]
"""An author's text: one string, or one per language."""

_language = ContextVar("language", default="en")


def current_language() -> str:
    return _language.get()


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def locale_language() -> str:
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    wanted = (next(filter(None, settings), None) or locale.getlocale()[0] or "").lower()[:2]
    return wanted if wanted in LANGUAGES else "en"


@cache
def _translations(language: str) -> gettext.NullTranslations:
    translations = gettext.NullTranslations()
    for file in sorted((CATALOGUES / language).glob("*.po")):
        import polib  # English needs no catalogue, so it does not pay for this import.

        translations.add_fallback(gettext.GNUTranslations(io.BytesIO(polib.pofile(file).to_binary())))
    return translations


def _(message: str) -> str:
    return _translations(current_language()).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translations(current_language()).ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a message in a table; `_` translates it where it is used."""
    return message


def localised(text: Text) -> str:
    if isinstance(text, str):
        return text
    return text.get(current_language()) or text.get("en") or next(iter(text.values()), "")
