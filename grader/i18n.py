"""The language of messages. Catalogues are the .po files in locale/<language>/."""

import gettext
import hashlib
import io
import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from functools import cache
from pathlib import Path

from grader.cache import cache_folder, read_cached, write_cached

LANGUAGES = ("en", "ko")
CATALOGUES = Path(__file__).parent / "locale"

Text = str | dict[str, str]
"""An author's text: one string, or one per language."""

_language = ContextVar("language", default="en")
_plugin_catalogues: dict[Path, gettext.NullTranslations] = {}


def current_language() -> str:
    """The language that messages are worded in just now: `current_language() == "ko"`."""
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


def add_catalogue(file: Path) -> None:
    """A plugin's, which is named after its language, as `ko.po` is. It cannot change a message of ours."""
    _plugin_catalogues[file] = _read_catalogue(file)
    _translations.cache_clear()


def _read_catalogue(file: Path) -> gettext.NullTranslations:
    """Parsing the catalogues takes as long as grading a file, so their compiled form is cached."""
    folder = cache_folder("messages")
    entry = folder and folder / hashlib.sha256(file.read_bytes()).hexdigest()[:32]
    compiled = read_cached(entry) if entry else b""
    if not compiled:
        compiled = _compiled(file)
        if entry:
            write_cached(entry, compiled)
    return gettext.GNUTranslations(io.BytesIO(compiled))


def _compiled(file: Path) -> bytes:
    import polib

    catalogue = polib.pofile(file)
    catalogue.metadata.setdefault("Content-Type", "text/plain; charset=UTF-8")
    return catalogue.to_binary()


@cache
def _translations(language: str) -> gettext.NullTranslations:
    translations = gettext.NullTranslations()
    for file in sorted((CATALOGUES / language).glob("*.po")):
        translations.add_fallback(_read_catalogue(file))
    for file, catalogue in _plugin_catalogues.items():
        if file.stem == language:
            translations.add_fallback(copy(catalogue))  # the next one becomes its fallback
    return translations


def _(message: str) -> str:
    """A message in the reader's language: `_("Keep it within {count} lines.").format(count=20)`."""
    return _translations(current_language()).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    """Translates a message that depends on a number: `ngettext("{n} case", "{n} cases", n).format(n=n)`."""
    return _translations(current_language()).ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Marks a message for the catalogue, and leaves it for `_` to translate where it is used: `N_("Length")`."""
    return message


def localised(text: Text) -> str:
    if isinstance(text, str):
        return text
    return text.get(current_language()) or text.get("en") or next(iter(text.values()), "")
