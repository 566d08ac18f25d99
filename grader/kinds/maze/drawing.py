"""A case's mazes, ready to be shown."""

from functools import lru_cache

from grader.i18n import _
from grader.kinds.maze.grid import Grid, repainted
from grader.kinds.maze.scene import Scene
from grader.kinds.maze.schema import MazeAssignment
from grader.model.verdicts import CaseResult

SYMBOLS = ".#x*?"
CELL_TAGS = [f"<i class={style}></i>" for style in "owbpq"]


def pictures(assignment: MazeAssignment, result: CaseResult) -> list[tuple[str, Grid]]:
    """Captions and grids: before, after, and the reference's where it ran."""
    grids = (
        (_("Before"), result.case.data),
        (_("Yours"), assignment.final_grid(result.case, result.run)),
        (_("Reference"), assignment.final_grid(result.case, result.expected)),
    )
    return [(caption, grid) for caption, grid in grids if grid]


def replay_is_whole(assignment: MazeAssignment, result: CaseResult) -> bool:
    """False if the code coloured a copy, or replaced rows: the trace does not see those writes."""
    scene = Scene(assignment, result, None)
    size = len(scene.before)
    last = {(paint.cell[0] % size, paint.cell[1] % size): paint.new for paint in scene.paints}
    return bool(result.run.stop or result.run.trace_cut) or repainted(scene.before, last.get) == scene.after


@lru_cache(maxsize=256)
def as_html(grid: Grid) -> str:
    """Built here, and cached, because a template takes long over thousands of cells. It holds no student text."""
    label = " ".join("".join(map(str, row)) for row in grid)
    cells = "".join([CELL_TAGS[colour] for row in grid for colour in row])
    return f'<div class="maze" style="--n:{len(grid)}" role="img" aria-label="{label}">{cells}</div>'


def as_text(assignment: MazeAssignment, result: CaseResult) -> str:
    captions, grids = zip(*pictures(assignment, result)[:2], strict=True)
    lines = [" → ".join(captions) + "   " + _("(. open  # wall  * path  x dead end)")]
    columns = " ".join(str(column % 10) for column in range(len(grids[0])))
    lines.append("   " + "     ".join([columns] * len(grids)))
    for number, rows in enumerate(zip(*grids, strict=True)):
        lines.append(f"{number:2} " + "     ".join(" ".join(SYMBOLS[colour] for colour in row) for row in rows))
    return "\n".join(lines)
