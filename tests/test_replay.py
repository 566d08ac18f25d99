"""The replay of exercises other than the maze, in a real browser."""

from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import REFERENCE, ROOT, SAMPLES, bundled, edited, small_maze_assignment
from test_page import write_page

from grader.assignment.exercise import Exercise
from grader.grading.causes import with_causes
from grader.grading.grade import grade_submission
from grader.i18n import speaking
from grader.model.project import Submission

NODES = """
class Node:
    def __init__(self, key, left=None, right=None):
        self.key, self.left, self.right = key, left, right
class Link:
    def __init__(self, first, rest=None):
        self.first, self.rest = first, rest
"""
STRUCTURES = """
def height(t):
    return 0 if t is None else 1 + max(height(t.left), height(t.right))
def double(s):
    return s and Link(2 * s.first, double(s.rest))
def rest(items):
    return items[1:]
"""
QUESTIONS = """
given: nodes.py
hints: none
questions:
  - {name: height, cases: [{call: "height(Node(8, Node(3, Node(1)), Node(9)))"}]}
  - {name: double, cases: [{call: "double(Link(1, Link(2)))"}]}
  - {name: rest, cases: [{call: "rest(['<b>', 'a, b)'])"}]}
"""


def reference(name):
    return (ROOT / "reference" / f"{name}.py").read_text()


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_the_tree_marks_the_first_wrong_call_and_folds_the_right_ones(page):
    fibonacci = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)"
    task = exercise(fibonacci, calls("fib(4)"))
    work = Submission("work.py", edited(fibonacci, "fib(n - 2)", "fib(n - 2) + (n == 4)").encode())
    Path("page.html").write_text(task.export("html", with_causes(task, work, grade_submission(task, work))), "utf-8")
    page.goto(Path("page.html").absolute().as_uri())
    assert texts(page, "#tree li:visible") == ["fib(4) → 4should be 3", "fib(3) → 2✓", "fib(2) → 1✓"]
    assert texts(page, "#tree .wrong .should") == ["should be 3"]
    page.click("#tree li:nth-child(2) .fold")
    assert len(texts(page, "#tree li:visible")) == 5
    page.keyboard.press("w")
    assert page.inner_text("#narration") == "First wrong step: fib(4) returns 4; should be 3"


def test_trees_linked_lists_and_lists_are_drawn_for_each_question(page):
    task = exercise(STRUCTURES, QUESTIONS, nodes_py=NODES)
    wrong = edited(
        STRUCTURES, "max", "min", "2 * s", "3 * s", "[1:]", "[:1] if '<b>' in items and len(items) > 1 else items[1:]"
    )
    page.goto(write_page(wrong, task).as_uri())
    places = page.eval_on_selector_all(
        "#picture text", "all => all.map(t => [t.textContent, +t.getAttribute('x'), +t.getAttribute('y')])"
    )
    assert [label for label, _x, _y in sorted(places, key=lambda place: place[1])] == ["1", "3", "8", "9"]
    assert min(places, key=lambda place: place[2])[0] == "8"
    page.locator("#which").focus()
    page.select_option("#which", "double")
    page.keyboard.press("End")
    assert texts(page, "#picture .chain") == ["1→2", "3→6"]
    page.select_option("#which", "rest")
    assert texts(page, "#picture .item") == ["'<b>'", "'a, b)'"]
    assert page.locator(".replay-section > pre:visible").count() == 1


def test_printed_text_appears_step_by_step(page):
    task = exercise(reference("hanoi"), "cases: [{stdin: '2'}]", kind="program")
    page.goto(write_page(reference("hanoi"), task).as_uri())
    seen = []
    for _step in range(int(page.get_attribute("#slider", "max"))):
        page.keyboard.press("ArrowRight")
        if page.inner_text("#narration").startswith("Print"):
            seen.append((page.text_content("#output"), "print(" in page.inner_text("#follow .now")))
    assert seen == [("A B\n", True), ("A B\nA C\n", True), ("A B\nA C\nB C\n", True)]


def test_a_grid_shows_its_values_and_a_board_its_pieces(page):
    page.goto(write_page(reference("count-cells"), bundled("count-cells")).as_uri())
    before = "".join(texts(page, "#board i"))
    page.keyboard.press("End")
    assert before.startswith("1000000101100100")
    assert before.count("1") - "".join(texts(page, "#board i")).count("1") == page.locator("#board .m").count() == 13
    queens = exercise(reference("n-queens"), "grid: {argument: 1, piece: Q}\n" + calls("countQueens(4)"))
    page.goto(write_page(reference("n-queens"), queens).as_uri())
    page.click("#tree button:text('(1, 3, 0, 2)')")
    placed = page.eval_on_selector_all("#board i:not(:empty)", "cells => cells.map(cell => cell.dataset.index)")
    assert placed == ["0,1", "1,3", "2,0", "3,2"]


@pytest.mark.parametrize(
    ("new", "line", "words"),
    [("maze[x][y] = BLOKED", 21, "NameError"), ("while maze[x][y]: pass", 21, "The loop on line 21")],
)
def test_the_replay_stops_on_the_line_of_an_error_or_a_stuck_loop(page, new, line, words):
    page.clock.install()
    page.goto(write_page(edited(REFERENCE, "maze[x][y] = BLOCKED_COLOUR", new)).as_uri())
    page.click("#play")
    page.clock.run_for(60_000)
    assert page.inner_text("#narration").startswith(f"Stopped on line {line}. {words}")
    assert page.inner_text("#follow .now").strip() == new
    assert texts(page, "#stack li")[-1] == "findMazePath(0, 0)"


def test_the_keys_work_wherever_the_focus_is_and_the_hint_offers_no_other(page):
    page.clock.install(time=0)
    page.clock.pause_at(3600)  # or the replay could play on before it is looked at
    page.goto(write_page(REFERENCE, Exercise(small_maze_assignment())).as_uri())
    assert "W " not in page.inner_text(".keys")
    for focused in ("#step", "#back", "#play", "#slider", "#tree .fold"):
        page.locator(focused).first.focus()
        for key in ("Home", "ArrowRight", "ArrowRight", "ArrowLeft", "Space"):
            page.keyboard.press(key)
        assert (page.inner_text("#play"), page.input_value("#slider")) == ("Pause", "1"), focused


@pytest.mark.parametrize("language", ["en", "ko"])
def test_controls_picture_and_code_share_one_screen_of_a_phone(page, language):
    with speaking(language):
        file = write_page((SAMPLES / "never_goes_up.py").read_text())
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(file.as_uri())
    page.click("#wrong")
    top, board, code = (page.locator(part).bounding_box() for part in (".controls", "#board", "#follow"))
    assert top["y"] < board["y"] < code["y"] and code["y"] + code["height"] - top["y"] <= 640
    assert board["height"] > 140 and code["height"] > 140


def test_a_korean_page_has_korean_case_names():
    with speaking("ko"):
        html = write_page(REFERENCE).read_text()
        program = write_page(
            "print(input())", exercise("print(input())", "cases: [{stdin: '2'}]", kind="program")
        ).read_text()
    assert "</span> 강의 예제" in html and "</span> 비공개 1" in html
    assert "</span> 입력 2" in program
    assert "must-go" not in html and "hidden-1" not in html


def test_paper_shows_the_wrong_step_and_no_controls(page):
    page.goto(write_page((SAMPLES / "never_marks.py").read_text()).as_uri())
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.inner_text("#narration").startswith("First wrong step")
    assert page.is_visible("#board") and page.is_visible("#follow .now") and not page.is_visible("#play")
