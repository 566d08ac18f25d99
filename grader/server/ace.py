"""Serves the Ace editor from the package that ships it, as one script that a browser keeps."""

import base64
import gzip
import hashlib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue

from grader.plugins.registry import Registry
from grader.server.access import ANYONE, open_to

FOLDER = files("django_static_ace_builds") / "static" / "ace-builds"
YEAR = 365 * 24 * 3600

blueprint = Blueprint("ace", __name__)


class AceBundle(NamedTuple):
    data: bytes
    packed: bytes
    name: str
    integrity: str


@cache
def modes() -> dict[str, str]:
    """Returns the mode for each suffix of an installed language. Any other file is edited as plain text."""
    languages = Registry().languages.values()
    wanted = {suffix: language.editor_mode or language.name for language in languages for suffix in language.suffixes}
    return {suffix: mode for suffix, mode in wanted.items() if (FOLDER / f"mode-{mode}.js").is_file()}


@cache
def script() -> AceBundle:
    parts = ["ace", "ext-searchbox", *(f"mode-{mode}" for mode in dict.fromkeys(modes().values()))]
    data = b"\n;".join((FOLDER / f"{part}.js").read_bytes() for part in parts)
    digest = hashlib.sha256(data).digest()
    return AceBundle(data, gzip.compress(data), f"{digest[:8].hex()}.js", f"sha256-{base64.b64encode(digest).decode()}")


@blueprint.get("/editor/<file>")
@open_to(*ANYONE)
def editor(file: str) -> ResponseReturnValue:
    if file != script().name:
        abort(404)
    headers = {"Cache-Control": f"public, max-age={YEAR}, immutable", "Vary": "Accept-Encoding"}
    if request.accept_encodings.quality("gzip"):
        return Response(script().packed, headers=headers | {"Content-Encoding": "gzip"}, mimetype="text/javascript")
    return Response(script().data, headers=headers, mimetype="text/javascript")
