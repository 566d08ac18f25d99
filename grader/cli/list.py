"""grade list"""

from argparse import ArgumentParser, Namespace

from grader.assignment.catalogue import catalogue, require_some
from grader.assignment.exercise import Exercise
from grader.cli.output import say
from grader.i18n import _, localised


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> int:
    known = catalogue()
    require_some(known)
    exercises = [Exercise(file) for file in known.values()]
    width = max(len(exercise.id) for exercise in exercises)
    for exercise in exercises:
        say(f"{exercise.id:{width}}  {localised(exercise.assignment.title)}")
    say("\n" + _("Begin one with: grade start ID"))
    return 0
