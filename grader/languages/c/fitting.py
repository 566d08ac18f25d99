"""Turns a call of a function into a FittedCall: the student's files with the case's sizes, and a driver."""

from msgspec.structs import replace

from grader import Call, Stop
from grader.languages.c import names
from grader.languages.c.builds import BuildPlan, FittedCall
from grader.languages.c.calls import DriverWriter, SignatureMismatch
from grader.languages.c.sizes import Sizes
from grader.languages.c.syntax import parse
from grader.languages.c.uses import main_sets_up


def fitted(plan: BuildPlan, call: Call) -> FittedCall | Stop:
    project = plan.project
    near = project.included_by(plan.units[0])
    found = (
        (source, name)
        for name in names.spellings(*call.function)
        for source in near
        if name in parse(source.text).functions
    )
    home, name = next(found, (None, ""))
    if not home:
        defined = {name for source in project.sources for name in names.functions(source.text)}
        return Stop("missing", message=call.function[0], names=tuple(sorted(defined)))
    sizes = {source: Sizes(parse(source.text), call, parse(home.text).functions[name]) for source in project.sources}
    resized = {source: replace(source, text=sizes[source].source()) for source in project.sources}
    unit = parse(resized[home].text)
    has_set_up = main_sets_up(unit, name, call)
    try:
        driver = DriverWriter(unit, unit.functions[name], home.offset, call).driver(
            sizes[home].followers, has_set_up=has_set_up
        )
    except SignatureMismatch as mismatch:
        return mismatch.stop
    project = replace(project, sources=tuple(resized.values()))
    plan = replace(plan, project=project, units=tuple(resized[source] for source in plan.units), driver=driver.code)
    return FittedCall(plan, driver.numbers, driver.finish, has_set_up)
