"""A turtle's drawing, a plot and a table are compared by their content, and shown."""

import json
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from helpers import ROOT, bundled, codes, edited, grade_text, need

from grader import AssignmentError, Submission
from grader.assignment.exercise import Exercise
from grader.bank.checker import Checker
from grader.bank.handout.files import write
from grader.bank.handout.students import student_copy
from grader.cli import main
from grader.grading.hints import explain
from grader.grading.redaction import redact

KOCH, RAINFALL = ((ROOT / f"reference/{name}.py").read_text() for name in ("koch", "rainfall"))
SQUARE = "for _ in range(4): fd(100); lt(90)"
FILLED = f"color('red')\nbegin_fill()\n{SQUARE}\nend_fill()"
PLOTTING = "import matplotlib.pyplot as plt, pandas as pd\nnames, sizes = ['b', 'a'], [3, 5]\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def libraries():
    need(find_spec("pandas") and find_spec("matplotlib"), "pandas and matplotlib must be installed")


def exercise_for(reference, keys="kind: program\ncases: [{}]"):
    Path("ref.py").write_text(reference)
    Path("a.yaml").write_text(f"format: 1\ntitle: T\nreference: ref.py\n{keys}")
    return Exercise(Path("a.yaml").absolute())


def require_verdict(exercise, source, fault):
    report = grade_text(source, exercise)
    said = report.findings[0].message if report.findings else ""
    assert fault in said and bool(fault) == bool(said), said
    page = exercise.export("html", redact(report))
    assert not fault or page.count("<figure>") >= 2 - fault.startswith("No figure")
    return page


@pytest.mark.parametrize(
    "reference, work, fault",
    [
        (SQUARE, "lt(90)\nfor _ in range(8):\n fd(50); fd(50); rt(90)\nprint('Done'); exitonclick()", ""),
        (SQUARE, f"tracer(0); circle(9); clear(); fd(-50); undo(); shape('turtle')\n{SQUARE}\nbye()", ""),
        (SQUARE, f"fd(-50); color('white'); fd(50); color('#000')\n{SQUARE}", ""),
        ("circle(100)", "for _ in range(360): fd(1.745); lt(1)", ""),
        (FILLED, "color(1, 0, 0)\nfor y in range(101): pu(); goto(0, y); pd(); fd(100)", ""),
        (
            "width(8); fd(99); home(); color('red'); goto(0, 99)",
            "width(8); color('red'); goto(0, 99); home(); color('black'); fd(99)",
            "",
        ),
        ("dot(40)", "pu(); goto(0, -20); pd(); begin_fill(); circle(20); end_fill()", ""),
        (SQUARE, f"def later():\n {SQUARE}\nontimer(later, 100); done()", ""),
        (SQUARE, f"import tkinter\ndef later():\n {SQUARE}\nontimer(later, 100); tkinter.mainloop()", ""),
        (SQUARE, f"from tkinter import *\n{SQUARE}\nmainloop()", ""),
        (SQUARE, f"import time\n{SQUARE}\ntime.sleep(20)\nwhile True:\n    pass", ""),
        (SQUARE, f"def main():\n {SQUARE}\n while True: Screen().update()\nmain()", ""),
        ("circle(200)", "for _ in range(360): lt(1); fd(3.4907)", ""),
        (SQUARE, SQUARE.replace("4", "3"), "missing near (0, 5"),
        (SQUARE, SQUARE.replace("100", "104"), "not the right one"),
        (SQUARE, "pu(); goto(20, 0); pd()\n" + SQUARE, "Move it by (-20, 0)"),
        (SQUARE, "pensize(3)\n" + SQUARE, "should be 1 wide, not 3"),
        (SQUARE, "bgcolor('light blue')\n" + SQUARE, "not `#add8e6`"),
        (SQUARE, SQUARE + "\nfd(1e300)", "not the right one"),
        (SQUARE, "pu()\n" + SQUARE, "Nothing was drawn"),
        (FILLED, FILLED.replace("red", "blue"), "colours are not"),
        (FILLED, "color('red')\n" + SQUARE, "missing"),
        ("fd(99); lt(90); fd(50)", "fd(99); rt(90); fd(50)", "mirror image"),
        ("fd(50); color('red'); bk(50)", "color('red'); fd(50); color('black'); bk(50)", "colours are not"),
        ("write('Hi')", "write('<b>Ho')", "'Hi'` should stand near"),
    ],
)
def test_what_is_on_the_screen_is_compared(reference, work, fault):
    page = require_verdict(exercise_for(f"from turtle import *\n{reference}"), f"from turtle import *\n{work}", fault)
    assert "<b>Ho" not in page


def test_colour_width_and_position_can_be_left_free():
    keys = "kind: program\ndrawing_ignores: [colour, width, position]\ncases: [{}]"
    exercise = exercise_for(f"from turtle import *\n{SQUARE}", keys)
    work = f"from turtle import *\nbgcolor('black'); color('white'); width(9); pu(); goto(-50, 7); pd()\n{SQUARE}"
    require_verdict(exercise, work, "")
    require_verdict(exercise, work.replace("90", "80"), "not the right one")


def test_turtle_raises_its_own_errors():
    exercise = bundled("koch")
    [finding, *_rest] = grade_text(edited(KOCH, "forward(length)", "color('blurple')"), exercise).findings
    assert finding.line == 6 and "bad color string" in finding.message


@pytest.mark.slow
def test_a_turtle_cannot_draw_for_ever():
    endless = "import turtle\nwhile True: turtle.circle(9, steps=5000)"
    report = grade_text(endless, exercise_for("import turtle\nturtle.fd(9)"))
    assert codes(report) == ["step-limit"] and "40,000 strokes" in report.findings[0].message


def test_a_case_can_pass_a_turtle():
    keys = 'kind: function\ngiven: {pens.py: "from turtle import Turtle"}\ncases: [{call: "line(Turtle(), 50)"}]'
    exercise = exercise_for("def line(pen, size): pen.fd(size)", keys)
    require_verdict(exercise, "def line(pen, size): pen.goto(size, 0)", "")
    zoomed = "import turtle\nturtle.setworldcoordinates(-99, -99, 99, 99)\n"
    require_verdict(exercise, zoomed + "def line(pen, size): pen.fd(size); return pen", "")
    require_verdict(exercise, "def line(pen, size): pen.goto(0, size)", "not the right one")


def test_the_replay_draws_stroke_by_stroke(page):
    exercise, source = bundled("koch"), edited(KOCH, "right(120)", "right(100)")
    report = explain(exercise, Submission("work.py", source.encode()), grade_text(source, exercise))
    page.set_content(exercise.export("html", redact(report)))
    counts = []
    for _step in range(int(page.get_attribute("#slider", "max")) + 1):
        counts.append(page.locator("#screen [data-mark]:not([hidden])").count())
        page.keyboard.press("ArrowRight") if counts[1:] else page.click("#step")
    assert counts == sorted(counts) and set(counts) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize(
    "reference, work, fault",
    [
        (
            "plt.bar(names, sizes)",
            "pd.Series(sizes, names).plot.bar(title='Mine'); plt.savefig('a.png'); plt.clf()",
            "",
        ),
        ("plt.bar(names, sizes)", "plt.bar([1, 2], sizes); plt.xticks([1, 2], names); plt.show()", ""),
        ("plt.scatter([1, 2], sizes)", "plt.Figure().subplots().plot([2, 1], [5, 3], 'o')", ""),
        (
            "plt.plot(sizes, label='s'); plt.plot([1, 1], label='t'); plt.legend()",
            "plt.plot([1, 1]); plt.plot(sizes); plt.legend(['t', 's'])",
            "",
        ),
        (
            "plt.plot(sizes, label='s'); plt.plot([1, 1], label='t'); plt.legend()",
            "plt.plot([1, 1]); plt.plot(sizes); plt.legend(['s', 't'])",
            "wrong data",
        ),
        ("plt.barh(names, sizes)", "plt.bar(names, sizes)", "should have: horizontal bars"),
        ("plt.plot(sizes); plt.title('T')", "plt.plot(sizes); plt.show(); plt.title('T')", "title is missing"),
        ("plt.pie(sizes, labels=names)", "plt.pie(sizes, labels=['<i>', 'b'])", "value 1"),
        ("plt.imshow([sizes, sizes])", "plt.imshow([sizes, [3, 4]]); plt.colorbar()", "value 4"),
        ("plt.plot(list('abcdefghijkl'), range(12))", "pd.Series(range(12), list('abcdefghijkl')).plot()", ""),
        (
            "plt.plot([1, 2], sizes)",
            "from mpl_toolkits import mplot3d\nplt.plot([1, 2], sizes); plt.xticks([1, 2], names)",
            "",
        ),
        (
            "plt.plot(sizes); plt.savefig('a.png'); plt.cla(); plt.plot([1])",
            "plt.plot([1]); plt.figure(); plt.plot(sizes)",
            "",
        ),
        ("plt.boxplot(sizes)", "pd.DataFrame({'a': sizes}).boxplot(patch_artist=True)", ""),
        ("plt.boxplot(sizes)", "plt.boxplot([3, 6])", "box plot, value 2"),
        (
            "plt.plot(pd.date_range('2020-01-01', periods=2), sizes)",
            "pd.Series([3, 4], pd.date_range('2020-01-01', periods=2)).plot()",
            "('2020-01-02', 5)",
        ),
        ("pd.DataFrame([sizes]).plot.bar(stacked=True)", "pd.DataFrame([sizes]).plot.bar()", "should be stacked"),
        ("plt.bar(names, sizes); plt.bar(names, [1, 2], bottom=sizes)", "pd.DataFrame({'s': sizes, 't': [1, 2]}, names).plot.bar(stacked=True)", ""),
        ("for floor in 0, 3, 6: plt.bar(1, 3, bottom=floor)", "for floor in 0, 3, 3: plt.bar(1, 3, bottom=floor)", "should be stacked"),
        ("plt.bar(1, 3, bottom=2)", "plt.bar(1, 3)", "do not start"),
        ("plt.barh(names, sizes)", "plt.barh([0, 4], [5, 3], tick_label=['a', 'b']); plt.gca().invert_yaxis()", ""),
        ("plt.plot(sizes)", "plt.matplotlib.use('TkAgg'); plt.plot(sizes); plt.scatter([0, 1], sizes); plt.axhline(); plt.waitforbuttonpress()", ""),
        ("plt.plot(sizes); plt.axhline(4); plt.axvline(1)", "plt.plot(sizes); plt.plot([4, 4]); plt.vlines(1, 0, 5)", ""),
        ("plt.plot(sizes); plt.axhline(4)", "plt.plot(sizes); plt.axhline(3)", "`y = 4` is missing"),
        ("plt.scatter(sizes, sizes)", "for size in sizes: plt.plot(size, size, marker='o')", ""),
        ("plt.errorbar([1, 2], sizes, 1)", "plt.errorbar([1, 2], sizes, 1, capsize=3)", ""),
        ("plt.plot([2, 1, 3], [4, 2, 6])", "plt.switch_backend('TkAgg'); plt.plot([1, 3], [2, 6])", ""),
        ("plt.plot([1, 2, 3], [2, 5, 6])", "plt.plot([1, 3], [2, 6])", "3 values, not 2"),
        ("plt.plot([n * n for n in range(41)])", "x = pd.Series(range(81)) / 2; plt.plot(x, x * x)", ""),
        ("plt.plot([n * n for n in range(41)])", "plt.plot([n * n for n in range(40)])", "41 values, not 40"),
        ("plt.semilogy(sizes)", "plt.plot(sizes)", "`log`"),
        ("plt.hist(sizes, bins=2)", "plt.figure()", "No figure"),
    ],
)  # fmt: skip
def test_figures_are_compared_by_their_content(libraries, reference, work, fault):
    keys = "kind: program\nimports: [pandas, matplotlib]\ncompare: [figure]\ncases: [{}]"
    assert "<i>" not in require_verdict(exercise_for(PLOTTING + reference, keys), PLOTTING + work, fault)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["guessing-game", "koch", "rainfall"])
def test_an_autograder_gives_full_marks_and_shows_no_hidden_case(libraries, name):
    assert main(["bank", "export", name, "--for", "gradescope", "--out", "source"]) == 0
    right = (ROOT / f"reference/{name}.py").read_text()
    wrong = right.replace("count = 0", "count = 1").replace("(120)", "(100)").replace("sum()", "max()")
    results = []
    for source in (right, wrong):
        write({name.replace("-", "_") + ".py": source.encode()}, folder := Path(f"work{len(results)}"))
        command = [sys.executable, "-m", "grader.bank.handout.hosted", "source", folder, "gradescope"]
        results.append(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    assert json.loads(results[0])["score"] == 100 > json.loads(results[1])["score"]
    assert not re.search(r"Suwon|\(751|guess: 36", results[1])


def test_the_bundled_bank_is_sound_and_makes_a_course_without_pandas(monkeypatch):
    monkeypatch.setattr("grader.assignment.packages._is_installed", lambda name: name != "pandas")
    log = Checker(ROOT / "assignments/rainfall.yaml").basics()
    assert not log.status and "`pandas`" in log.skipped[0]
    assert main(["course", "new", "--roster", str(ROOT / "examples/class/roster.csv"), "--timezone", "UTC"]) == 0
    assert "koch" in Path("course.yaml").read_text() and "rainfall" not in Path("course.yaml").read_text()


def test_a_table_is_shown_by_its_cells_in_the_replay_and_by_its_size_in_an_error(libraries):
    exercise, source = (
        bundled("rainfall").only("totals"),
        edited(RAINFALL, 'by_city.sort_values("mm"', 'by_city.sort_values("m"'),
    )
    report = explain(exercise, Submission("work.py", source.encode()), grade_text(source, exercise))
    assert "`by_city` was `<DataFrame " in report.findings[0].message
    rows = [row for snapshot in report.example.stepped.snapshots for row in snapshot.rows.values()]
    assert ("index", "city", "month", "mm") in [row.labels for row in rows]


def test_the_unique_texts_of_a_column_are_a_list(libraries):
    exercise = exercise_for("def f(): return ['a']", "kind: function\nimports: [pandas]\ncases: [{call: f()}]")
    assert grade_text(
        "import pandas\ndef f(): return pandas.Series(['a', 'a'], dtype='string').unique()", exercise
    ).passed


def test_a_gap_in_a_table_is_the_same_under_every_dtype(libraries):
    source = "import pandas\ndef f(): return pandas.DataFrame({'a': [1, None]}, ['x', None], dtype=float)"
    exercise = exercise_for(source, "kind: function\nimports: [pandas]\ncases: [{call: f()}]")
    as_objects = source.replace("float", "object").replace("['x', None]", "pandas.Index(['x', None], object)")
    assert grade_text(as_objects, exercise).passed
    assert grade_text(source.replace("float", "'Int64'"), exercise).passed
    assert not grade_text(source.replace("[1, None]", "[1, 0]"), exercise).passed


def test_a_figure_needs_matplotlib_among_the_imports():
    with pytest.raises(AssignmentError, match="add matplotlib"):
        exercise_for("", "kind: program\ncompare: [figure]\ncases: [{}]")


@pytest.mark.parametrize(
    "change, fault, marked",
    [
        ("t.loc[20, 'b'] = -1", "In row `20`, column `'b'` should be `40`, not `-1`", "-1"),
        ("t = t.rename(columns={'b': 'c'})", "Missing columns: `'b'`. Extra columns: `'c'`", "c"),
        ("t = t[::-1]", "their order is not", "29"),
        ("t.index += 1", "row 1 should be labelled `0`, not `1`", "1"),
        ("t = t[:5]", "30 rows, not 5", "5"),
    ],
)
def test_a_table_is_shown_with_its_first_wrong_cell(libraries, change, fault, marked):
    source = "import pandas\ndef f():\n t = pandas.DataFrame({'a': range(30), 'b': range(0, 60, 2)})\n pass\n return t"
    exercise = exercise_for(source, "kind: function\nimports: [pandas, matplotlib]\ncases: [{call: f()}]")
    assert f"<mark>{marked}</mark>" in require_verdict(exercise, source.replace("pass", change), fault)


@pytest.mark.parametrize(
    "name, right, slip, secret",
    [("koch", KOCH, ("(120)", "(100)"), "751"), ("rainfall", RAINFALL, ("sum()", "max()"), "Suwon")],
    ids=["koch", "rainfall"],
)
def test_a_student_copy_shows_both_pictures_and_nothing_shows_a_hidden_one(libraries, name, right, slip, secret):
    files = student_copy(bundled(name))
    write(files, Path())
    assert f"({secret}".encode() not in files[f"{name}.yaml"] and b"Suwon" not in b"".join(files.values())
    wrong = edited(right, *slip)
    copied, whole = (require_verdict(each, wrong, "`") for each in (Exercise(Path(f"{name}.yaml")), bundled(name)))
    assert copied.count("<figure>") == whole.count("<figure>") and "Suwon" not in whole
