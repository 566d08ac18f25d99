"""grade doctor"""

import platform
from argparse import ArgumentParser, Namespace

from grader.cli.output import say
from grader.grading.doctor import examine, examine_languages
from grader.i18n import _


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> int:
    say(f"Python {platform.python_version()}, {platform.system()} {platform.release()} {platform.machine()}")
    languages = examine_languages()
    for name, state, _sound in languages:
        say(f"{name:10} {state}")
    outcomes = examine()
    for protection, attempt, stopped in outcomes:
        say(f"{protection:10} " + _(attempt) + ": " + (_("stopped") if stopped else _("NOT stopped")))
    if all(stopped for *_rest, stopped in outcomes):
        say(_("Every protection works."))
        return 0 if all(sound for *_rest, sound in languages) else 1
    say(
        _(
            "Grading works here, but run only code that you trust. "
            "Full protection needs Linux 5.13 or later with Landlock, and libseccomp."
        )
    )
    return 1
