"""A run as `grade trace` prints it: its calls as an indented tree, or its lines as text or JSON."""

from collections import defaultdict
from typing import Any

from msgspec import Struct

from grader import Run, _, clipped, line_name
from grader.feedback.text import visible
from grader.feedback.wrong_step import WrongStep
from grader.model.project import Listing
from grader.model.snapshots import Snapshot, moments, written
from grader.model.trace import show_result

CODE_WIDTH, VALUE_WIDTH = 44, 80

INDENT_LEVELS = 40


def call_tree(run: Run, limit: int) -> list[str]:
    calls = run.activations
    depth: dict[int, int] = {}
    lines = []
    for call in calls[:limit]:
        level = depth[call.index] = depth[call.parent.index] + 1 if call.parent else 0
        margin = "| " * min(level, INDENT_LEVELS) + (f"[{level}] " if level > INDENT_LEVELS else "")
        outcome = f" -> {show_result(call.leave)}" if call.leave and call.returned and not call.enter.constructs else ""
        lines.append(margin + clipped(f"{call}{outcome}", 160))
    if run.calls > len(lines):
        lines.append(
            _("… only the first {shown} of {calls} calls are shown.").format(shown=len(lines), calls=run.calls)
        )
    return lines


class LineRun(Struct):
    """One line as it ran, or the rest of it after the calls that it made."""

    line: int
    function: str
    depth: int
    variables: dict[str, str]
    """Of its frame, after the line."""
    given: dict[str, str] | None = None
    """For the first line of a call: the frame's variables before it."""
    effects: list[str] = []
    last_inner: "LineRun | None" = None
    """The last line of the calls that it made."""
    loop_end: int = 0
    """At the head of a loop: the loop's last line."""
    began: int = -1
    ended: int = -1
    """The numbers of the snapshots before and after it."""


def lines_run(run: Run, most: int) -> tuple[list[LineRun], bool]:
    """The lines in the order in which they begin, and whether more follow."""
    lines: list[LineRun] = []
    running: dict[int, LineRun] = {}
    output, printed = run.output.encode(errors="replace"), 0
    shared: dict[str, str] = {}
    """The top-level variables, which a line in a call can change too."""
    turns: dict[int, dict[range, int]] = defaultdict(dict)
    """For each frame, the lines of each running loop and how many turns it has begun."""
    is_cut = len(run.snapshots) < run.moments
    for moment in moments(snapshot for snapshot in run.snapshots if snapshot.stack):
        snapshot, frame = moment.snapshot, moment.snapshot.stack[-1]
        variables, last = moment.variables(frame), running.pop(frame, None)
        if last:
            last.ended = snapshot.number
            changed = {name: text for name, text in variables.items() if last.variables.get(name) != text}
            last.effects = [*_loop_news(last, snapshot, turns[frame]), *_assignments(changed), *last.effects]
            last.variables, last.last_inner = variables, None if lines[-1] is last else lines[-1]
        outermost = moment.rows.get(snapshot.stack[0])
        if outermost and not outermost.name:
            before, shared = shared, moment.variables(snapshot.stack[0])
            if last and not last.last_inner and frame != snapshot.stack[0]:
                held = {value for value in moment.frame.values if isinstance(value, int)}
                others = (
                    name for name, value in zip(outermost.labels, outermost.values, strict=False) if value not in held
                )
                last.effects += _assignments(
                    {name: shared[name] for name in others if shared[name] != before.get(name)}
                )
        if lines and (text := output[printed : snapshot.printed].decode(errors="replace")):
            (last or lines[-1]).effects.append(_("prints {text}").format(text=clipped(repr(text), VALUE_WIDTH)))
        printed = snapshot.printed
        if last and snapshot.value is not None:
            value = clipped(written(snapshot.value, moment.rows), VALUE_WIDTH)
            last.effects.append(_("returns {text}").format(text=value))
        if last and snapshot.event == "raise":
            last.effects.append(_("ends with an error"))
        if snapshot.event == "line":
            if len(lines) >= most:
                return lines, True
            given = variables if moment.frame.name and not last else None
            running[frame] = LineRun(
                snapshot.line,
                moment.frame.name,
                snapshot.depth,
                variables,
                given,
                loop_end=snapshot.loop_end,
                began=snapshot.number,
            )
            lines.append(running[frame])
    if run.stop and run.stop.reason == "exception" and not is_cut:
        for line in running.values():  # top-level code has no snapshot for its error
            line.effects.append(_("ends with an error"))
    return lines, is_cut


def _loop_news(line: LineRun, after: Snapshot, turns: dict[range, int]) -> list[str]:
    """Whether a loop's head began a turn or ended the loop. It keeps `turns` up to date."""
    for left in [loop for loop in turns if after.line not in loop]:
        del turns[left]
    if not line.loop_end or after.event == "raise":
        return []
    loop = range(line.line, line.loop_end + 1)
    if after.event == "line" and after.line in loop:
        turns[loop] = turns.get(loop, 0) + 1
        return [_("turn {count}").format(count=turns[loop])]
    return [_("the loop ends")]


def _marked(lines: list[LineRun], wrong: WrongStep | None, is_cut: bool) -> tuple[LineRun | None, bool]:
    """The line of the wrong step if it is shown, and whether the step comes before that line, as a call begins."""
    if not wrong:
        return None, False
    if wrong.moment is None:
        return next((line for line in reversed(lines) if line.line == wrong.line and not is_cut), None), False
    if ended := next((line for line in lines if line.ended == wrong.moment), None):
        return ended, False
    return next((line for line in lines if line.began == wrong.moment), None), True


def as_data(lines: list[LineRun], listing: Listing, wrong: WrongStep | None, is_cut: bool) -> dict[str, Any]:
    listed = [(line, place) for line in lines if (place := listing.place(line.line))]
    data: dict[str, Any] = {
        "steps": [
            {"file": file, "line": number, "function": line.function, "variables": line.variables}
            for line, (file, number) in listed
        ]
    }
    if wrong and (place := listing.place(wrong.line)):
        marked, is_before = _marked(lines, wrong, is_cut)
        indexes = [n for n, (line, _place) in enumerate(listed) if line is marked]
        if indexes and is_before:  # the step is the line that made the call
            indexes = [n for n, (line, _place) in enumerate(listed[: indexes[0] + 1]) if line.line == wrong.line]
        step = indexes[-1] if indexes else None
        data["first_wrong"] = {"step": step, "file": place[0], "line": place[1], "message": wrong.words}
    return data | ({"cut": True} if is_cut else {})


def as_text(lines: list[LineRun], listing: Listing, wrong: WrongStep | None, is_cut: bool) -> list[str]:
    """What a line changed is shown once it is done, which is after the calls that it makes."""
    outermost = min((line.depth for line in lines), default=0)
    width = max((len(line_name(line.line)) for line in lines), default=0)
    waiting: dict[int, list[LineRun]] = {}

    def row(line: LineRun, place: str, code: str, effects: list[str]) -> str:
        margin = "| " * min(line.depth - outermost, INDENT_LEVELS)
        return visible(f"{place:>{width}}  {margin + code:<{CODE_WIDTH}}  {', '.join(effects)}".rstrip())

    marked, is_before = _marked(lines, wrong, is_cut)
    said = visible(_("First wrong step:") + " " + wrong.words) if wrong else ""

    def mark(line: LineRun, *, before: bool = False) -> list[str]:
        return [f"{'^':>{width}}  {said}"] if line is marked and before == is_before else []

    rows = []
    for line in lines:
        if line.given is not None:
            rows.append(row(line, "", f"{line.function}({', '.join(_assignments(line.given))})", []))
        rows += mark(line, before=True)
        code = clipped(listing.text(line.line).strip(), 2 * CODE_WIDTH)
        rows.append(row(line, line_name(line.line), code, [] if line.last_inner else line.effects))
        if not line.last_inner:
            rows += mark(line)
        elif line.effects or mark(line):
            waiting.setdefault(id(line.last_inner), []).append(line)
        for outer in reversed(waiting.pop(id(line), [])):
            rows += [row(outer, line_name(outer.line), "…", outer.effects), *mark(outer)]
    if is_cut:
        rows.append(_("… only the first {shown} lines are shown. --limit shows more.").format(shown=len(lines)))
    if wrong and lines and not marked:
        later = "" if wrong.moment is None else _("It comes later, on line {line}.").format(line=line_name(wrong.line))
        rows.append(visible(" ".join(filter(None, (_("First wrong step:"), later, wrong.words)))))
    return rows


def _assignments(variables: dict[str, str]) -> list[str]:
    return [f"{name} = {clipped(text, VALUE_WIDTH)}" for name, text in variables.items()]
