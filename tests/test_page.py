"""The feedback page, in a real browser."""

from pathlib import Path

import pytest
from helpers import REFERENCE, SAMPLES, bundled, grade_text, small_maze_assignment, starting_with

from grader.assignment.exercise import Exercise
from grader.feedback.page import render
from grader.grading.redaction import redact
from grader.i18n import speaking

CLASSES = "owbp"


def write_page(source, exercise=None, **options):
    exercise = exercise or bundled("maze")
    file = Path("page.html").absolute()
    file.write_text(
        render(redact(grade_text(source, exercise, **options)), exercise.kind, exercise.assignment), "utf-8"
    )
    return file


def board(page):
    return "".join(page.eval_on_selector_all("#board i", "cells => cells.map(cell => cell.className)"))


def test_replay_of_a_correct_run_ends_on_its_final_grid(page):
    page.goto(write_page(REFERENCE).as_uri())
    start = board(page)
    assert "Calls: 108. Greatest depth: 15." in page.inner_text("main")
    assert not page.is_visible("#wrong")

    for _ in range(3):
        page.click("#step")
    assert page.locator("#stack li").all_inner_texts() == ["findMazePath(-1, 0)", "findMazePath(0, 0)"]
    assert board(page) == "p" + start[1:]
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#stack .left") == "findMazePath(-1, 0) → False"
    assert page.inner_text("#follow .now").strip() == "return False"
    page.keyboard.press("End")
    assert board(page) == "".join(
        CLASSES[value] for row in bundled("maze").expected[0].globals["maze"] for value in row
    )
    page.locator("#slider").fill("2")
    assert page.get_attribute("#board [data-current]", "data-index") == "0,0"
    page.click("#back")
    assert board(page) == start


def test_play_stops_at_the_first_wrong_step_and_the_jump_finds_it(page):
    page.clock.install()
    page.goto(write_page((SAMPLES / "never_marks.py").read_text()).as_uri())
    page.click("#play")
    page.clock.run_for(120_000)
    played = page.inner_text("#narration")
    assert played.startswith("First wrong step: Call walk(")
    calls = page.locator("#stack li").all_inner_texts()
    assert calls[0] == calls[2]
    page.keyboard.press("Home")
    page.click("#wrong")
    assert page.inner_text("#narration") == played
    assert "The run is long" in page.inner_text("main")


def test_student_text_stays_text(page):
    markup = "</script><img src=x id=injected onerror=alert(1)>"
    source = f"def echo(text): return text  # {markup}\n" + starting_with(
        f"print(echo({markup!r}))", f"raise ValueError({markup!r})"
    )
    page.goto(write_page(source, name=f"{markup.replace('/', '')}.py").as_uri())
    page.click("#wrong")
    assert page.locator("img").count() == 0
    assert markup in page.inner_text(".finding") and markup in page.inner_text("#source")


@pytest.mark.parametrize("language", ["en", "ko"])
def test_fits_a_phone_without_javascript(browser, language):
    with speaking(language):
        file = write_page((SAMPLES / "wraps_past_the_edge.py").read_text())
    for scripts in (True, False):
        tab = browser.new_page(viewport={"width": 340, "height": 700}, java_script_enabled=scripts)
        tab.goto(file.as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= 340
        assert tab.is_visible(".finding .cell-grid") and tab.is_visible("#replay") == scripts
        tab.close()


def test_dark_mode_print_and_shapes(page):
    page.goto(write_page(REFERENCE).as_uri())
    style = "(element, name) => getComputedStyle(element)[name]"
    ink = []
    for media, scheme in (("screen", "light"), ("screen", "dark"), ("print", "dark")):
        page.emulate_media(media=media, color_scheme=scheme)
        ink.append(page.eval_on_selector("body", style, "color"))
    assert ink[0] == ink[2] != ink[1]
    assert "radial" in page.eval_on_selector(".cases .p", style, "backgroundImage")
    assert "linear" in page.eval_on_selector(".cases .b", style, "backgroundImage")


def test_replay_admits_when_it_missed_the_colouring():
    assert "colours a copy" not in write_page(REFERENCE).read_text()
    replaces_rows = REFERENCE.replace("maze[x][y] = PATH_COLOUR", "maze[x] = maze[x][:y] + [3] + maze[x][y + 1:]")
    assert "colours a copy" in write_page(replaces_rows).read_text()


def test_the_largest_page_is_under_300_kb():
    cases = ", ".join(f"{{name: c{n}, generate: {{size: 30, seed: 0, walls: 0.1}}}}" for n in range(40))
    noisy = "def say(text): print(text)\n" + starting_with("say('\"' * 99)") + ("#" + '"' * 200 + "\n") * 1200
    assert write_page(noisy, Exercise(small_maze_assignment(cases=f"[{cases}]"))).stat().st_size < 300_000


def test_a_page_that_must_shrink_keeps_the_lines_around_the_mistake(page):
    long = ("#" + '"' * 30 + "\n") * 1800 + "def gcd(m, n):\n    return m // 0\n"
    file = write_page(long, bundled("gcd"))
    assert file.stat().st_size < 300_000
    page.goto(file.absolute().as_uri())
    assert page.inner_text("#files li.blamed").strip() == "return m // 0"
    assert page.locator("#files li").nth(1801).is_visible() and not page.locator("#files li").first.is_visible()
