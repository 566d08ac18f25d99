"""A student does the whole homework in the editor, and typed work survives each way of losing it."""

import json
import re
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import pytest
from classes import write_class
from helpers import wait_until
from playwright.sync_api import expect
from serving import RIGHT, WRONG, hours_from_now, served, write_served_course

from grader.records import drafts, tokens

PRICE = "from shop.label import label\n\n\ndef tag(name, price):\n    return label(name) + f' {price}'\n"
LABEL = "from shop.words import tidy\n\n\ndef label(name):\n    return tidy(name).upper()\n"
SHOP = """format: 1
title: Shop
kind: function
reference: solution
work: [shop/price.py, shop/label.py]
questions:
  - {name: tag, cases: [call: "tag('tea', 3)"]}
  - {name: label, cases: [call: "label('tea')"]}
"""
TYPED = "# 내 코드 </script><b>"
ROSTER = "id\n" + "".join(f"s{number}\n" for number in range(60))
students = (f"s{number}" for number in count())
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("course"))
        write_class({"shop/price.py": PRICE, "shop/label.py": LABEL, "shop/words.py": "tidy = str.strip\n"}, "solution")
        Path("shop.yaml").write_text(SHOP)
        entries = {"attempts": 3}, {"assignment": "shop.yaml"}, {"assignment": "factorial", "due": hours_from_now(-1)}
        file = write_served_course(*entries, roster=ROSTER).absolute()
    with served(file) as course, course.listening():
        yield course


@pytest.fixture
def computer(browser):
    """Makes a browser of its own. The test fails if a script throws or is blocked."""
    problems = []

    def watch(page):
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "console", lambda message: re.search("Content.Security", message.text) and problems.append(message.text)
        )

    with ExitStack() as stack:

        def start(**options):
            context = stack.enter_context(browser.new_context(**options))
            context.set_default_timeout(60_000)
            context.on("page", watch)
            return context

        yield start
    assert problems == []


def sign_in(context, course, person, path="/assignments/double"):
    page = context.new_page()
    page.goto(f"{course.site.url}/sign-in#{course.invite(person)}")
    page.wait_for_selector("#sign-out")
    page.goto(course.site.url + path)
    return page


def code(page):
    page.wait_for_selector(".ace_line", state="attached")
    return page.evaluate("ace.edit('editor').getValue()")


def replace_code(page, text):
    page.click("#editor")
    page.keyboard.press("Control+a")
    page.evaluate("text => ace.edit('editor').onPaste(text)", text)


def status(page, text):
    expect(page.locator(":is(#code, #mark) .draft > [role=status]")).to_contain_text(text)


def stored(course, person, topic="work/double"):
    with course.store.reading() as db:
        draft = drafts.get(db, person, topic)
    return draft and draft.texts


def lose_saves(page):
    """Until `window.name` changes. Playwright's own routes miss a request that is sent while the page unloads."""
    script = """{
        const real = fetch;
        window.fetch = async (...request) => {
            if (name === "offline") throw new TypeError();
            const response = await real(...request);
            if (name === "deaf") throw new TypeError();
            return response;
        };
    }"""
    page.add_init_script(script)
    page.evaluate(f"() => {{ name = 'offline'; {script} }}")


def test_a_student_types_checks_runs_and_hands_in_by_keyboard(course, computer):
    page = sign_in(computer(), course, ana := next(students))
    assert "def double(n)" in code(page) and page.is_hidden("#unsent") and "twice n" in page.inner_text("#task")
    page.focus("#start-again")
    for _stop in range(2):
        page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "own-input", "Tab passes through an editor that was not used"
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Control+a")
    page.keyboard.type("def double(n):\nprint('hi')\nreturn n + m")
    assert code(page) == "def double(n):\n    print('hi')\n    return n + m"
    page.evaluate("new Promise(done => setTimeout(done, 50))")  # Ace ends a step of undo on a timer
    for keys in "Home", "Tab", "Control+z", "Control+Enter":
        page.keyboard.press(keys)
    assert code(page).endswith("\n    return n + m")
    expect(page.locator("#result .verdict")).to_contain_text("Not yet")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("3")
    for keys in "End", "Backspace", "1", "Escape", "Tab":
        page.keyboard.press(keys)
    assert page.is_visible("#outdated") and page.is_visible("#unsent")
    page.keyboard.press("Control+a")
    page.keyboard.type("double(4321)")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#result")).to_contain_text("Returned: 4322")
    assert page.inner_text("#output").strip() == "hi"
    page.click("text=Watch it run")
    page.frame_locator("iframe").locator("#step").dblclick()
    expect(page.locator("#editor .replayed-line")).to_have_count(1)
    assert not any("8642" in frame.content() for frame in page.frames)
    page.click("#hand-in")
    page.wait_for_selector("#receipt")
    page.go_back()
    assert code(page).endswith("n + 1") and page.is_hidden("#unsent")
    page.click("#hand-in")
    expect(page.locator("#cautions")).to_contain_text("already handed in")
    assert [attempt.student for attempt in course.attempts()].count(ana) == 1


@pytest.mark.slow
def test_a_project_has_a_tab_for_each_file_and_is_marked_in_the_right_one(course, computer):
    page = sign_in(computer(), course, next(students), "/assignments/shop")
    assert page.locator("#files button").all_text_contents() == [
        "shop/price.py",
        "shop/label.py",
        "shop/words.pyread-only",
    ]
    page.click("text=shop/words.py")
    replace_code(page, "x")
    assert code(page) == "tidy = str.strip\n"
    page.click("#files >> text=shop/price.py")
    replace_code(page, PRICE)
    broken = {"name": "label.py", "mimeType": "text/plain", "buffer": LABEL.replace("upper", "uper").encode()}
    page.set_input_files("#upload", broken)
    page.wait_for_selector("#replaced")
    page.click("#files >> text=shop/price.py")
    assert code(page) == PRICE
    page.click("#check")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("5")
    assert "uper" in code(page) and page.inner_text("#files .marked") == "shop/label.py"
    assert page.locator("#result .criteria tr.bad").count() == 2
    page.click("#hand-in")
    expect(page.locator("#receipt")).to_contain_text(re.compile(r"price\.py, shop/label\.py"))
    page.click("text=Back to the assignment")
    for choice, is_there in ("The starting files", False), ("Receipt #", True):
        page.click("#start-again")
        page.click(f"#starts >> text={choice}")
        page.click("#keep")
        page.click("#files >> text=shop/label.py")
        assert ("uper" in code(page)) == is_there


@pytest.mark.slow
def test_on_a_phone_each_language_keeps_its_work_and_late_work_is_asked_about(course, computer):
    page = sign_in(computer(viewport={"width": 360, "height": 700}), course, next(students), "/assignments/factorial")
    replace_code(page, TYPED)
    page.select_option("#language", "java")
    replace_code(page, "public class Factorial {\n  static long factorial(int n) {\n    return m;\n  }\n}\n")
    page.click("#check")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("3")
    expect(page.locator("#result .verdict")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360 and page.locator(".ace_keyword").count()
    page.reload()
    assert "class Factorial" in code(page)
    page.select_option("#language", "python")
    assert code(page) == TYPED
    replace_code(page, "def factorial(n):\n    return n * factorial(n - 1) if n else 1\n")
    page.click("#hand-in")
    expect(page.locator("#cautions")).to_contain_text("your score will be 90/100")
    page.click("text=Hand in anyway")
    page.wait_for_selector("#receipt")


@pytest.mark.slow
def test_c_is_coloured_marked_and_run(course, computer):
    page = sign_in(computer(), course, next(students), "/assignments/factorial")
    page.select_option("#language", "c")
    assert page.evaluate("ace.edit('editor').getOption('mode')") == "ace/mode/c_cpp"
    source = re.search(r"^\w.* factorial\(.*\)", code(page), re.M)[0] + " {\n    return VALUE;\n}\n"
    replace_code(page, source)
    page.click("#check")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("2")
    replace_code(page, source.replace("VALUE", "n + 40"))
    page.click("#run")
    expect(page.locator("#result")).to_contain_text("Returned: 43")


@pytest.mark.slow
def test_a_notebook_fills_the_editor_and_comes_back_as_it_was_sent(course, computer):
    page = sign_in(computer(), course, ana := next(students))
    cells = [{"cell_type": "markdown", "source": "Mine"}, {"cell_type": "code", "source": RIGHT}]
    notebook = json.dumps({"cells": cells, "nbformat": 4}).encode()
    replace_code(page, TYPED)
    page.set_input_files("#upload", {"name": "hw.ipynb", "mimeType": "text/plain", "buffer": notebook})
    page.click("#undo")
    assert code(page) == TYPED
    page.click("#undo")
    assert RIGHT in code(page)
    page.click("#hand-in")
    expect(page.locator("#receipt")).to_contain_text("hw.ipynb")
    assert course.visit(ana).get(page.url.removeprefix(course.site.url) + "/work").data == notebook


def test_code_survives_a_reload_and_the_language_button(course, computer):
    page = sign_in(computer(), course, ana := next(students))
    replace_code(page, TYPED)
    page.reload()
    wait_until(lambda: code(page) == TYPED)
    page.click("#editor")
    page.keyboard.type("!")
    page.click("text=한국어")
    page.wait_for_selector("text=English")
    assert code(page) == TYPED + "!" and stored(course, ana) == {"double.py": TYPED + "!"}


@pytest.mark.slow
def test_code_survives_a_lost_network_and_a_lost_answer(course, computer):
    context = computer()
    page = sign_in(context, course, ana := next(students))
    lose_saves(page)
    replace_code(page, TYPED)
    status(page, "Saved only in this browser")
    page.reload()
    status(page, "Saved only in this browser")
    assert code(page) == TYPED and not stored(course, ana)
    page.evaluate("name = 'deaf'")
    wait_until(lambda: page.wait_for_timeout(20) or stored(course, ana))
    replace_code(page, RIGHT)
    page.evaluate("name = ''")
    status(page, "Draft saved")
    assert stored(course, ana) == {"double.py": RIGHT}
    wait_until(lambda: not page.evaluate("localStorage.length"))


@pytest.mark.slow
def test_code_survives_an_ended_sign_in(course, computer):
    context = computer()
    page = sign_in(context, course, ana := next(students))
    with course.store.writing() as db:
        tokens.withdraw(db, ana, by="test")
    replace_code(page, TYPED)
    status(page, "You are signed out")
    page.reload()
    assert "Open your link again" in page.inner_text("main") and TYPED not in page.content()
    page.goto(f"{course.site.url}/sign-in#{course.invite(ana)}")
    status(page, "Draft saved")
    assert code(page) == TYPED and stored(course, ana) == {"double.py": TYPED}

    context.clear_cookies()
    replace_code(page, RIGHT)
    status(page, "You are signed out")
    sign_in(context, course, ana, "/assignments")
    status(page, "Draft saved")
    page.click("text=한국어")  # its form was made for the earlier sign-in
    page.wait_for_selector("text=English")
    assert code(page) == RIGHT


@pytest.mark.slow
def test_code_survives_a_restart(computer):
    file = write_served_course()
    with served(file) as course, course.listening() as url:
        page = sign_in(computer(), course, "ana")
        replace_code(page, WRONG)
        status(page, "Draft saved")
    replace_code(page, TYPED)
    status(page, "Saved only in this browser")
    with served(file) as course, course.listening(int(url.rpartition(":")[2])):
        status(page, "Draft saved")
        assert code(sign_in(computer(), course, "ana")) == TYPED


@pytest.mark.slow
def test_two_tabs_never_overwrite_each_other_in_silence(course, computer):
    context = computer()
    first, second = (sign_in(context, course, ana) for ana in [next(students)] * 2)
    replace_code(first, WRONG)
    status(first, "Draft saved")
    replace_code(second, TYPED)
    status(second, "also changed in another tab")
    second.reload()
    status(second, "also changed in another tab")
    assert code(second) == TYPED and WRONG in second.text_content("#code [data-part=other]")
    second.click("#code >> text=Keep this version")
    status(second, "Draft saved")
    replace_code(first, RIGHT)
    first.click("#code >> text=Use the other version")
    assert code(first) == TYPED
    first.click("#undo")
    assert code(first) == RIGHT


@pytest.mark.slow
def test_an_old_copy_or_an_old_tab_does_not_pass_for_the_latest_work(course, computer):
    at_home = computer()
    closed = sign_in(at_home, course, ana := next(students))
    lose_saves(closed)
    closed.evaluate("name = 'deaf'")
    replace_code(closed, WRONG)
    status(closed, "Saved only in this browser")
    closed.close()
    in_the_lab = sign_in(computer(), course, ana)
    replace_code(in_the_lab, TYPED)
    status(in_the_lab, "Draft saved")
    page = at_home.new_page()
    page.goto(in_the_lab.url)
    wait_until(lambda: not page.evaluate("localStorage.length"))
    assert code(page) == TYPED
    replace_code(page, RIGHT)
    status(page, "Draft saved")
    in_the_lab.evaluate("dispatchEvent(new Event('focus'))")
    status(in_the_lab, "also changed in another tab")
    in_the_lab.click("#hand-in")
    expect(in_the_lab.locator("#cautions")).to_contain_text("has saved other code")


@pytest.mark.slow
def test_an_open_tab_saves_again_what_a_restore_took_back(course, computer):
    page = sign_in(computer(), course, ana := next(students))
    replace_code(page, WRONG)
    status(page, "Draft saved")
    with course.store.reading() as db:
        old = drafts.get(db, ana, "work/double")
    replace_code(page, RIGHT)
    status(page, "Draft saved")
    with course.store.writing() as db:
        drafts.remove(db, ana, "work/double")
    course.visit(ana).save(old.texts, old.version)
    page.evaluate("dispatchEvent(new Event('focus'))")
    wait_until(lambda: page.wait_for_timeout(20) or stored(course, ana) == {"double.py": RIGHT})


@pytest.mark.slow
def test_a_full_storage_does_not_bring_older_code_back(course, computer):
    context = computer()
    page = sign_in(context, course, ana := next(students))
    lose_saves(page)
    replace_code(page, WRONG)
    status(page, "Saved only in this browser")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error(); }; name = 'deaf'; }")
    replace_code(page, RIGHT)
    status(page, "Keep this page open")
    wait_until(lambda: page.wait_for_timeout(20) or stored(course, ana) == {"double.py": RIGHT})
    page.close()
    page = sign_in(context, course, ana)
    wait_until(lambda: not page.evaluate("localStorage.length"))
    assert code(page) == RIGHT


@pytest.mark.slow
def test_slips_in_the_editor_cost_neither_code_nor_an_attempt(course, computer):
    page = sign_in(computer(), course, ana := next(students))
    page.route("**/drafts", lambda route: route.fulfill(status=403, body="Blocked by a firewall"), times=1)
    replace_code(page, "def double(n):\n\tm = n\n")
    page.keyboard.press("Tab")
    page.keyboard.type("return 2 * m")
    status(page, "Draft saved")
    assert (typed := code(page)) == "def double(n):\n\tm = n\n\treturn 2 * m"
    page.evaluate("ace.edit('editor').insert(' # ' + '😀'[0])")
    wait_until(lambda: page.wait_for_timeout(20) or stored(course, ana) == {"double.py": typed + " # \ufffd"})
    for name in "one.py", "two.py":
        page.set_input_files("#upload", {"name": name, "mimeType": "text/plain", "buffer": WRONG.encode()})
        expect(page.locator("#files")).to_have_text(name)
    page.dblclick("#undo")
    assert code(page) == typed + " # \ufffd"
    held = []
    page.route("**/upload", lambda route: held.append(route))
    page.set_input_files("#upload", {"name": "double.py", "mimeType": "text/plain", "buffer": b""})
    page.click("#hand-in")
    wait_until(lambda: page.wait_for_timeout(20) or held)
    held[0].continue_()
    expect(page.locator("#problem")).to_contain_text("empty")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.click("#add-file")
    page.fill("#file-name", "helper.c")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("another language")
    assert ana not in [attempt.student for attempt in course.attempts()]


@pytest.mark.slow
def test_two_tabs_without_a_network_both_keep_their_work(course, computer):
    context = computer()
    tabs = [sign_in(context, course, ana) for ana in [next(students)] * 2]
    for page, text in zip(tabs, (WRONG, TYPED), strict=True):
        lose_saves(page)
        replace_code(page, text)
        status(page, "Saved only in this browser")
    page = context.new_page()
    page.goto(tabs[0].url)
    status(page, "also changed in another tab")
    assert code(page) == TYPED and WRONG in page.text_content("#code [data-part=other]")


@pytest.mark.slow
def test_the_next_student_on_a_shared_computer_sees_nothing(course, computer):
    context, ana, ben = computer(), next(students), next(students)
    left_open = sign_in(context, course, ana)
    lose_saves(left_open)
    replace_code(left_open, "my_secret = 1")
    status(left_open, "Saved only in this browser")
    page = sign_in(context, course, ben)
    left_open.wait_for_url("**/assignments")
    kept = page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert "draft" in kept and "my_secret" not in kept + code(page) + left_open.content()
    replace_code(page, TYPED)
    page.click("text=Sign out")
    page.wait_for_selector("#sign-in")
    left_open.wait_for_selector("#sign-in")
    page.go_back()
    assert "내 코드" not in page.content() and stored(course, ben) == {"double.py": TYPED}
    page = sign_in(context, course, ana)
    status(page, "Draft saved")
    assert code(page) == "my_secret = 1"


@pytest.mark.slow
def test_signing_out_asks_while_work_is_only_in_the_browser(course, computer):
    page, asked = sign_in(computer(), course, ana := next(students)), []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    lose_saves(page)
    replace_code(page, TYPED)
    status(page, "Saved only in this browser")
    for path in "", "/assignments":
        if path:
            page.goto(course.site.url + path)
        with page.expect_event("dialog"):
            page.click("text=Sign out")
    page.evaluate("name = ''")
    page.goto(f"{course.site.url}/assignments/double")
    status(page, "Draft saved")
    replace_code(page, RIGHT)
    page.click("text=Sign out")
    page.wait_for_selector("#sign-in")
    assert len(asked) == 2 and "only in this browser" in asked[0] and stored(course, ana) == {"double.py": RIGHT}


@pytest.mark.slow
def test_a_return_ends_its_block_and_an_empty_input_is_explained(course, computer):
    page = sign_in(computer(), course, next(students))
    replace_code(page, "")
    page.keyboard.press("Control+a")
    page.keyboard.type("def double(n):\nif n:\nreturn 2 * n\nreturn 0")
    assert code(page) == "def double(n):\n    if n:\n        return 2 * n\n    return 0"
    for unfinished in "return max(n,", "return n + \\", 'return """a':
        replace_code(page, f"def double(n):\n    {unfinished}")
        page.keyboard.press("Enter")
        assert code(page).splitlines()[2].startswith("    ")
    page.fill("#own-input", " ")
    page.click("#run")
    expect(page.locator("#problem")).to_contain_text("The input box is empty. Type an input such as double(3),")


@pytest.mark.slow
def test_an_older_tab_can_sign_out_after_the_link_was_opened_again(course, computer):
    context = computer()
    first, second = (sign_in(context, course, ana) for ana in [next(students)] * 2)
    first.click("text=Sign out")
    first.wait_for_selector("#sign-in")
    second.goto(f"{course.site.url}/assignments")
    assert second.is_visible("#sign-in")


@pytest.mark.slow
def test_a_comment_that_staff_are_typing_is_kept_until_it_is_sent(course, computer):
    course.visit(ana := next(students)).hand_in(RIGHT)
    wait_until(lambda: not course.due())
    page = sign_in(computer(), course, "prof", f"/staff/assignments/double/students/{ana}")
    lose_saves(page)
    page.click("#source li >> nth=1")
    page.keyboard.type("Well done")
    page.click("[value=save]")
    status(page, "Saved only in this browser")
    page.evaluate("name = ''")
    page.reload()
    status(page, "Draft saved")
    page = sign_in(computer(), course, "prof", page.url.removeprefix(course.site.url))
    assert [page.input_value(f"#mark [name={name}]") for name in ("comment", "line")] == ["Well done", "2"]
    page.fill("#mark [name=comment]", "Well done!")
    page.click("[value=save]")
    page.wait_for_selector(".staff-comment >> text=Well done!")
    assert page.input_value("#mark [name=comment]") == "" and not stored(course, "prof", f"form/mark/double/{ana}")
    page.fill("#mark [name=comment]", "Also:")
    page.click(".edit")  # its question is answered with No
    page.select_option("#earlier", index=1)
    assert page.input_value("#mark [name=comment]") == "Also:\nWell done!"


@pytest.mark.slow
def test_the_plain_form_works_without_javascript(course, computer):
    page = computer(java_script_enabled=False).new_page()
    page.goto(f"{course.site.url}/assignments/double")
    page.fill("[name=token]", course.invite(next(students)))
    page.click("#sign-in button")
    page.fill("[name=code]", RIGHT)
    assert page.is_hidden("#code")
    page.click("#your-work [value=hand-in]")
    page.wait_for_selector("#receipt")
