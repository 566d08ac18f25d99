"""grade list"""

from argparse import ArgumentParser, Namespace

from grader.assignment.catalogue import catalogue, local_ids, require_some
from grader.assignment.exercise import Exercise
from grader.cli.output import say
from grader.i18n import _, localised


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> int:
    known = catalogue()
    require_some(known)
    exercises = [Exercise(known[name]) for name in sorted(known)]
    width = max(len(exercise.id) for exercise in exercises)
    for exercise in exercises:
        say(f"{exercise.id:{width}}  {localised(exercise.assignment.title)}")
    if local := local_ids():
        say("\n" + _("In this folder's assignments/: {ids}").format(ids=", ".join(local)))
    say("\n" + _("Begin one with: grade start ID"))
    return 0
