import json
from pathlib import Path

import pytest
from classes import RIGHT, batch, grades, notebook, taken, write_class
from hypothesis import given
from hypothesis import strategies as st

from grader.cli import main

pytestmark = pytest.mark.usefixtures("workers_in_threads")

ANSWER = "def findMazePath(x, y):\n    return (x\n        %LIMIT\n        != y)"


def code(*cells):
    return taken(write_class({"eva.ipynb": notebook(*cells)}))[1]["eva"].source


@pytest.mark.parametrize(
    "cell",
    [
        "%%bash\nls -l",
        "%matplotlib inline\n!echo it's (\nif 1:\n    %timeit f()",
        "pip install -U rich",
        "!pip install rich \\\n    tqdm",
        "findMazePath??",
        "names = !ls\nspeed = %timeit -o 1",
        "  x = 1\n  y = 2",
    ],
)
def test_jupyters_commands_are_disabled_and_the_rest_of_the_cell_stays(cell):
    rest = "LIMIT = 5\ntext = '''\n!kept\n'''\n" + ANSWER
    exec(code(*([cell, rest] if cell.startswith("%%") else [f"{cell}\n{rest}"])), found := {})
    assert (found["findMazePath"](7, 2), found["text"]) == (False, "\n!kept\n")


def test_only_a_broken_cell_that_matters_is_a_syntax_error():
    broken = "def findMazePath(x, y:\n    pass"
    notebooks = {
        "scratch": (RIGHT, "x = findMazePath(0,", "def trial(:"),
        "mended": (broken, RIGHT),
        "only": ("N = 2", broken),
        "last": (RIGHT, broken),
        "helper": ("def step(:", "def findMazePath(x, y): return step()"),
    }
    assert batch(write_class({f"{name}.ipynb": notebook(*cells) for name, cells in notebooks.items()})) == 0
    rows = grades()
    assert {key for key, row in rows.items() if row["score"] == "100"} == {"scratch", "mended"}
    assert {key for key, row in rows.items() if "syntax-error" in row.values()} == {"only", "last", "helper"}
    assert rows["scratch"]["note"].endswith(": 2, 3.")


@given(st.lists(st.sampled_from([*"()'\"\\\n\r !%?=#x", "'''", "if x:"]), max_size=12).map("".join))
def test_no_scratch_cell_breaks_the_answer(cell):
    compile(code(ANSWER, cell, "LIMIT = 5"), "notebook", "exec")


def test_a_batch_names_the_cell():
    wrong = "def factorial(n):\n    if n == 0:\n        return 1\n    return n * factorial(n - 1) // 0"
    assert (
        main(["batch", str(write_class({"eva.ipynb": notebook("x = 1", wrong)})), "-a", "factorial", "--out", "out"])
        == 0
    )
    [finding, *_others] = json.loads(Path("out/grades.json").read_text())["students"][0]["findings"]
    assert (finding["cell"], finding["cell_line"]) == (2, 4)
    assert "line 4 of cell 2" in Path("out/feedback/eva.html").read_text()
    assert "Cell 2" in Path("out/index.html").read_text()


def test_the_starting_file_that_a_student_did_not_use_is_passed_over_without_a_note():
    assert main(["start", "maze"]) == main(["start", "maze", "--notebook"]) == 0
    stub, untouched = Path("maze.py").read_text(), Path("maze.ipynb").read_text()
    files = {"eva/maze.py": RIGHT, "eva/maze.ipynb": untouched, "ian/maze.py": stub, "ian/maze.ipynb": notebook(RIGHT)}
    assert main(["batch", str(write_class(files)), "-a", "maze", "--out", "out"]) == 0
    assert [(row["score"], row["note"]) for row in grades().values()] == [("100", "")] * 2
