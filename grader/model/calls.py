from grader.model.runs import Run
from grader.model.trace import Activation as Activation
from grader.model.trace import Function as Function


def activations(run: Run) -> list[Activation]:
    return run.activations


def reentries(run: Run) -> list[Activation]:
    return run.reentries


def recurses(run: Run) -> bool:
    return run.recurses
