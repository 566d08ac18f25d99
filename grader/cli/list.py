"""grade list"""

from argparse import ArgumentParser, Namespace

from grader.assignment.bank import catalogue
from grader.assignment.exercise import Exercise
from grader.cli.output import say
from grader.errors import UsageError
from grader.i18n import _, localised


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> int:
    exercises = [Exercise(file) for file in catalogue().values()]
    if not exercises:  # the wheel in a student copy has no bank
        raise UsageError(
            _("This `grade` has no assignments of its own. Use the .yaml file in your assignment's folder.")
        )
    width = max(len(exercise.id) for exercise in exercises)
    for exercise in exercises:
        say(f"{exercise.id:{width}}  {localised(exercise.assignment.title)}")
    say("\n" + _("Begin one with: grade start ID"))
    return 0
