"""The Jinja environment for every page. Everything is escaped unless a template says otherwise."""

import re
import sys
from functools import cache
from pathlib import Path

import jinja2
import msgspec
from markupsafe import Markup, escape

from grader import _, cache_folder, clipped, current_language, ngettext
from grader.cache import read_cached, write_cached
from grader.feedback.text import visible
from grader.model.sums import number

HERE = Path(__file__).parent
UNBROKEN = 28
"""So many characters fit on a line of the narrowest box."""


class _CompiledTemplates(jinja2.BytecodeCache):
    """Caches compiled templates, since compiling takes longer than grading.

    Jinja's own cache would run a damaged file.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        bucket.bytecode_from_string(read_cached(self._folder / bucket.key))

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        write_cached(self._folder / bucket.key, bucket.bytecode_to_string())


def prose(text: str) -> Markup:
    """A message, with `backticks` as code."""
    return with_code(visible(clipped(text, 2000)))


def with_code(text: str) -> Markup:
    escaped = str(escape(text))  # given Markup, Python 3.11's `sub` would escape our tags too
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escaped))


def breakable(text: str) -> Markup:
    """Code that a narrow box breaks between its names, and within a very long name between its words."""

    def pieces(text: str, *boundaries: str) -> list[str]:
        if len(text) <= UNBROKEN or not boundaries:
            return [text]
        return [piece for part in re.split(boundaries[0], text) for piece in pieces(part, *boundaries[1:])]

    between_names, between_words = r"(?<=[(.])(?=[^\W\d])|(?<=::)", r"(?<=[^\W_]_)|(?<=[a-z])(?=[A-Z])"
    runs = re.split(r"(\s+)", text)
    return Markup().join(Markup("<wbr>").join(pieces(run, between_names, between_words)) for run in runs)


def script_json(value: object) -> Markup:
    """JSON for the inside of a <script> element, which no text in it can end."""
    return Markup(msgspec.json.encode(value).replace(b"<", rb"\u003c").decode())


@cache
def static(name: str) -> Markup:
    return Markup((HERE / "static" / name).read_text(encoding="utf-8"))


@cache
def environment(*folders: Path) -> jinja2.Environment:
    """Makes a Jinja environment that looks for templates in `folders`, then among our own."""
    kept = cache_folder(f"jinja-{jinja2.__version__}-{sys.implementation.cache_tag}")
    made = jinja2.Environment(
        bytecode_cache=_CompiledTemplates(kept) if kept else None,
        loader=jinja2.FileSystemLoader([*folders, HERE / "templates"]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
    )
    made.globals.update(_=_, ngettext=ngettext, language=current_language, static=static)
    made.filters.update(
        prose=prose, breakable=breakable, visible=visible, clipped=clipped, number="{:g}".format, figure=number
    )
    made.policies["json.dumps_function"] = lambda value, **options: msgspec.json.encode(value).decode()
    return made
