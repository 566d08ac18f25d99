"""grade login"""

import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass

from grader.cli.client import Server, save_tokens, saved_tokens, site_and_token
from grader.cli.output import say
from grader.i18n import _


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help=_("the course's site"))
    parser.add_argument("--forget", action="store_true", help=_("remove the saved sign-in from this machine"))


def run(options: Namespace) -> int:
    if options.forget:
        site = options.url and site_and_token(options.url)[0]
        save_tokens({url: token for url, token in saved_tokens().items() if site and url != site})
        say(_("Removed."))
        return 0
    url, token = site_and_token(options.url or _pasted())
    token = token or (_pasted().rpartition("#")[2] if options.url else "")
    who = Server(url, token).ask("me")
    save_tokens(saved_tokens() | {url: token})
    say(_("Signed in to {course} as {name}.").format(course=who.get("course"), name=who.get("name")))
    say(_("To hand in, run: grade submit FILE --to {url}").format(url=url))
    return 0


def _pasted() -> str:
    """Asking keeps the link out of the shell's history."""
    prompt = _("Paste your personal link and press Enter. It will not be shown.") + " "
    return (getpass(prompt) if sys.stdin.isatty() else sys.stdin.readline()).strip()
