"""How a student gets this package. Its bare name is never offered: on an index, that name could be anyone's."""

import json
import re
from importlib import metadata
from pathlib import Path

from grader.bank.handout.package import WHEEL_NAME
from grader.errors import UsageError
from grader.extras import DISTRIBUTION
from grader.i18n import _

INSTALLERS = ("pip install", "pipx install --force", "uv tool install")
URL = re.compile(r"(?:git\+)?(?:https?|ssh|file)://[\w.~:/%+@=?&#,-]+", re.ASCII)
"""In double quotes, such a URL means the same to sh, PowerShell, cmd and a notebook."""


def checked_url(url: str) -> str:
    if not URL.fullmatch(url):
        message = _("{url} cannot be installed from. Give a plain URL of a wheel or of a git repository (git+https).")
        raise UsageError(message.format(url=url))
    return url


def quoted(source: str) -> str:
    """A wheel in the working folder, or a URL, as it is written in a command."""
    return f'"{source}"' if "://" in source else f"./{source}"


def instructions(source: str) -> list[str]:
    commands = "".join(f"    {installer} {quoted(source)}\n" for installer in INSTALLERS)
    return [
        _("Install `grade` first. Open a terminal in this folder, and run ONE of these lines:"),
        f"\n{commands}",
        _("They work on Windows, macOS and Linux, with Python 3.10 or later. If pip gives an error, use pipx or uv."),
        _("If you used pip and the command `grade` is not found, type `python -m grader` instead.") + "\n",
    ]


def own_source(copy: Path | None) -> str:
    """The wheel in a student copy's folder, or else what the running package was installed from."""
    for wheel in sorted(copy.glob(f"{WHEEL_NAME}-*.whl")) if copy else ():
        return wheel.absolute().as_uri()
    origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    if "url" not in origin:
        raise UsageError(_("Cannot tell where this `grade` came from. Use the notebook in the student copy."))
    vcs = origin.get("vcs_info")
    return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else str(origin["url"])
