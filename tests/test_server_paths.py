"""The student's and the staff's paths, in a real browser and from a terminal, against one running site."""

import io
import json
import socket
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from courses import ROSTER
from helpers import wait_until
from serving import ASSIGNMENT, RIGHT, WRONG, WRONG_IF_HIDDEN, hours_from_now, served, write_served_course

from grader.cli import client, main
from grader.records import attempts

MARKUP = "</script><img src=x onerror=alert(1)>"
FACTORIAL = "def factorial(n):\n    return n * factorial(n - 1) if n else 1\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("course"))
        roster = ROSTER + f"dev,Dev Example,B\na/b?c,{MARKUP},B\n"
        entries = {"attempts": 2}, {"assignment": "factorial", "due": hours_from_now(-1)}
        file = write_served_course(*entries, roster=roster).absolute()
    with served(file) as course, course.listening():
        yield course


@pytest.fixture
def tab(browser, course):
    """Opens someone's link. The test fails if a script throws or is blocked, or a page is wider than the window."""
    contexts, problems = [], []

    def open_link(person, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
        page.on("request", lambda request: token in request.url.partition("#")[0] and problems.append(request.url))
        token = course.invite(person)
        page.goto(f"{course.site.url}/sign-in#{token}")
        page.wait_for_selector(".list")
        return page

    yield open_link
    for context in contexts:
        assert context.pages[0].evaluate("document.documentElement.scrollWidth <= innerWidth")
        context.close()
    assert problems == []


def press(page, selector):
    """By keyboard alone."""
    for _stop in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return page.keyboard.press("Enter")
    raise AssertionError(f"Tab never reaches {selector}")


def test_a_student_checks_and_hands_in_with_the_plain_form_on_a_phone_in_korean_by_keyboard(course, tab):
    page = tab("ana", viewport={"width": 360, "height": 700}, locale="ko-KR")
    press(page, "a[href$=double]")
    page.click("#editor-keys a")
    page.fill("[name=code]", WRONG)
    assert page.inner_text("h1") == "두 배" and page.evaluate("document.documentElement.scrollWidth") <= 360
    press(page, "[value=check]")
    page.wait_for_selector(".finding")
    assert not [each for each in course.attempts() if each.student == "ana"]
    page.wait_for_selector("#hint-note", state="detached")
    press(page, "[value=hand-in]")
    page.wait_for_selector("#receipt .counts")
    page.wait_for_selector("#hint-note", state="detached")
    assert "여기부터" in page.inner_text(".finding")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.click("#step")
    assert page.inner_text("#position").startswith("1 /")
    page.click("text=English")
    page.click("text=Back to the assignment")
    page.click("text=Use a plain form")
    page.fill("[name=code]", WRONG)
    page.set_input_files("[name=files]", {"name": "mine (1).py", "mimeType": "text/plain", "buffer": RIGHT.encode()})
    assert page.is_disabled("[name=code]")
    page.click("[value=hand-in]")
    page.wait_for_selector("text=✓ Passed")
    page.click("text=Back to the assignment")
    page.wait_for_selector("#editor")
    rows = page.locator("#attempts tbody tr").all_inner_texts()
    assert ["This one counts" in row for row in rows] == [True, False] and page.is_disabled("[value=hand-in]")


def test_a_result_that_arrives_during_a_hand_in_does_not_cancel_it(browser):
    with served(write_served_course()) as course, browser.new_context() as context:
        course.site.background._jobs.clear()  # nothing is graded, so the page waits until this test says otherwise
        with course.listening() as url:
            page, looks, posts = context.new_page(), [], []
            page.goto(f"{url}/sign-in#{course.invite('ana')}")
            page.click("text=Twice")
            page.click("text=Use a plain form")
            page.fill("[name=code]", RIGHT)
            page.route("**/*", lambda route: looks.append(route) if is_look(route) else route.continue_())
            page.click("[value=check]")
            wait_until(lambda: page.wait_for_timeout(20) or looks)
            page.route(
                "**/*", lambda route: posts.append(route) if route.request.method == "POST" else route.fallback()
            )
            page.click("[value=hand-in]", no_wait_after=True)
            wait_until(lambda: page.wait_for_timeout(20) or posts)
            looks[0].fulfill(json={"state": "done"})
            page.wait_for_timeout(1000)
            posts[0].continue_()
            page.wait_for_selector("text=Receipt #1")


def is_look(route):
    return route.request.resource_type == "fetch"


def test_staff_mark_in_the_browser_and_students_text_stays_text(course, tab):
    for who in "a/b?c", "ben":
        course.visit(who).hand_in(f"def double(n):\n    print('{MARKUP}')\n    return n\n")
    wait_until(lambda: not course.due())
    page = tab("prof", viewport={"width": 1100, "height": 2000})
    page.click("text=Twice")
    page.fill("#search", "onerror")
    page.click("tbody tr:visible a")
    assert page.inner_text("#whose h2") == MARKUP
    page.click("#source li >> nth=2")
    assert page.input_value("#mark [name=line]") == "3"
    page.keyboard.type(f"What would {MARKUP} do?")
    page.click("[value=save]")
    assert page.inner_text("#source li >> nth=2 >> .staff-comment").endswith(f"What would {MARKUP} do?")
    assert page.locator("img").count() == 0 and "search=onerror" in page.url
    page.goto(f"{course.site.url}/staff/assignments/double/students/ben")
    page.fill("#mark [name=points]", "+2")
    page.select_option("#earlier", index=1)
    page.select_option("#mark [name=target]", index=1)
    page.click("[value=save]")
    page.click(".given .edit")
    page.fill("#mark [name=points]", "+3")
    page.click("[value=save]")
    page.wait_for_selector(".given >> text=Comment 3")
    assert "<b>Comment +3</b>" in course.visit("a/b?c").get("/assignments/double").text
    for path in "term", "history", "assignments/double/settings", "assignments/double":
        page.goto(f"{course.site.url}/staff/{path}")
        assert page.locator("img").count() == 0
    assert page.locator("#watch .notice").is_hidden()
    course.visit("ben").hand_in(RIGHT)
    page.wait_for_selector("text=There are new results")


def submit(capsys, course, text, *flags, name="work.py"):
    Path(name).write_text(text)
    status = main(["submit", name, "--to", course.site.url, *flags])
    out, err = capsys.readouterr()
    return status, json.loads(out) if "--json" in flags else out + err


def test_a_terminal_signs_in_checks_and_hands_in(course, capsys, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path("config").absolute()))
    monkeypatch.delenv("GRADE_TOKEN", raising=False)
    assert "grade login" in submit(capsys, course, RIGHT)[1]
    for token, status in ("gwrong", 2), (course.invite("cho"), 0):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{course.site.url}/sign-in#{token}\n"))
        assert main(["login", course.site.url + "/"]) == status
    assert token not in str(capsys.readouterr()) and client.tokens_file().stat().st_mode & 0o077 == 0

    status, checked = submit(capsys, course, WRONG_IF_HIDDEN, "--check", "--json")
    assert (status, checked["score"], "receipt" in checked) == (0, 100, False)
    status, handed = submit(capsys, course, WRONG_IF_HIDDEN, "--json", "--export", "gradescope", "g.json")
    assert (status, handed["passed"], handed["hand_in"]["attempts_left"]) == (1, False, 1)
    assert handed["receipt"] and json.loads(Path("g.json").read_text())["score"] == handed["score"]
    assert set(handed) == {*checked, "receipt", "hand_in"} and "<html" in Path(handed["html"]).read_text()
    for flags in ["-q", "nothing"], ["-a", "nothing"], ["--export", "nothing", "x"], ["--html", "work.py"]:
        assert submit(capsys, course, RIGHT, *flags)[0] == 2
    assert "Add -a" in submit(capsys, course, "x = 1")[1]
    Path("helper.py").write_text(RIGHT)
    status, said = submit(capsys, course, "from helper import double", "-a", "copy/double.yaml", "--lang", "ko")
    assert status == 0 and "접수 번호" in said and "두 배" in said
    status, refused = submit(capsys, course, RIGHT, "--json")
    assert (status, "receipt" in refused, "all your attempts" in refused["error"]["message"]) == (2, False, True)
    assert main(["login", "--forget"]) == 0 and client.saved_tokens() == {}


def test_a_terminal_asks_before_a_late_hand_in_only_if_someone_is_there(course, capsys, monkeypatch):
    monkeypatch.setenv("GRADE_TOKEN", course.invite("dev"))
    with monkeypatch.context() as terminal:
        terminal.setattr(sys.stdout, "isatty", lambda: True)
        for answer, status in ("\n", 2), ("y\n", 0):
            terminal.setattr(sys, "stdin", io.StringIO(answer))
            terminal.setattr(sys.stdin, "isatty", lambda: True)
            done, said = submit(capsys, course, FACTORIAL)
            assert (done, "costs 10%" in said, "Receipt" in said) == (status, True, not status)
    status, said = submit(capsys, course, FACTORIAL)
    assert status == 0 and "costs 10%" in said and "[y/N]" not in said


def test_a_terminal_hands_in_a_notebook_with_large_outputs(course, capsys, monkeypatch):
    monkeypatch.setenv("GRADE_TOKEN", course.invite("dev"))
    cells = [
        {"cell_type": "code", "source": text, "outputs": ["x" * 3_000_000]} for text in ("!ls", "%%time\n" + RIGHT)
    ]
    status, result = submit(capsys, course, json.dumps({"cells": cells}), "--json", name="work.ipynb")
    assert (status, result["score"], "receipt" in result) == (0, 100, True)


def test_a_hand_in_takes_one_question_and_watching_hands_in_once(capsys, monkeypatch):
    file = write_served_course()
    Path("answer.py").write_text(RIGHT + "def half(n):\n    return n // 2\n")
    questions = "questions: [{name: Twice, cases: [call: double(3)]}, {name: half, cases: [call: half(4)]}]"
    Path("double.yaml").write_text(ASSIGNMENT.partition("cases:")[0] + questions, "utf-8")
    saves = [0]

    def next_save(*_arguments):
        if not saves:
            raise KeyboardInterrupt
        return saves.pop()

    monkeypatch.setattr("grader.cli.saves.Saves.wait", next_save)
    with served(file) as course, course.listening():
        monkeypatch.setenv("GRADE_TOKEN", course.invite("ana"))
        status, data = submit(capsys, course, RIGHT, "-a", "double", "-q", "twice", "--json")
        assert (status, data["score"], data["max_score"], data["findings"], data["receipt"]) == (0, 10, 10, [], 1)
        assert [(each.verdict.score, each.verdict.max_score) for each in course.attempts()] == [(10, 20)]
        status, said = submit(capsys, course, RIGHT, "-a", "double", "--watch")
        assert (status, said.count("Receipt"), said.count("only a check"), len(course.attempts())) == (1, 1, 1, 2)


def test_pasted_code_is_not_lost_to_the_list_of_languages():
    java = "public class Work { public static void main(String[] a) {} }"
    pastes = [(java, "python", ".java"), (RIGHT, "java", ".py"), ("int x;", "java", ".java"), ("x = 1", "", ".py")]
    pastes.append(("class main { int get() { return 1; } }", "java", ".java"))  # Python would find `main` here
    with served(write_served_course()) as course:
        ana = course.visit("ana")
        for number, (code, chosen, suffix) in enumerate(pastes, 1):
            ana.hand_in(code, language=chosen)
            with course.store.reading() as db:
                assert attempts.submission_of(db, number).name.endswith(suffix)


def test_an_address_without_a_scheme_is_https_unless_it_is_this_machine():
    for url in "http://127.0.0.1:8000", "http://localhost:8000", "https://localhost.example.edu":
        assert client.site_and_token(url.partition("://")[2]) == (url, "")


@pytest.mark.parametrize("answers", [False, True])
def test_https_to_a_plain_port_is_given_up_on_at_the_first_try(capsys, monkeypatch, answers):
    monkeypatch.setattr(client, "HANDSHAKE_SECONDS", 60 if answers else 0.05)
    monkeypatch.setattr(client._Retry, "sleep", lambda *_arguments: pytest.fail("it tried again"))
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:

        def answer():
            connection, _address = listener.accept()
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n" if answers else b"")
            return connection

        accepted = pool.submit(answer)
        assert main(["login", f"https://127.0.0.1:{listener.getsockname()[1]}/sign-in#gtoken"]) == 2
        accepted.result().close()
    assert "It may start with http://" in capsys.readouterr().err


def test_handing_in_needs_no_extra(course):
    Path("work.py").write_text(RIGHT)
    hide = "import sys; sys.modules.update(dict.fromkeys(['flask', 'werkzeug', 'sqlalchemy', 'alembic', 'waitress']))"
    run = [sys.executable, "-c", f"{hide}; from grader.cli import main; sys.exit(main())"]
    link = f"{course.site.url}/sign-in#{course.invite('dev')}"
    assert subprocess.run([*run, "submit", "work.py", "--to", link], capture_output=True).returncode == 0


def test_uploads_are_read_as_a_download_is():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("hw/double.py", RIGHT)
        archive.writestr("__MACOSX/hw/._double.py", "\0")
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": RIGHT}], "metadata": {}}).encode()
    taken = {"hw.zip": packed.getvalue(), "hw.ipynb": notebook, "과제.PY": RIGHT.encode("utf-16"), "a.py.txt": b"x"}
    refused = {"empty.py": b"", "essay.pdf": b"%PDF-", "essay.py": b"%PDF-", "cut.zip": b"PK"}
    with served(write_served_course()) as course:
        ana = course.visit("ana")
        for name, data in (taken | refused).items():
            assert ana.hand_in("", files=(io.BytesIO(data), name)).status_code == (303 if name in taken else 400), name
        with course.store.reading() as db:
            assert [attempts.submission_of(db, id_).name for id_ in (1, 2, 3, 4)] == [
                "double.py", "hw.py", "과제.py", "a.py",
            ]  # fmt: skip
        assert "Save your code in the file" in ana.hand_in("", files=(io.BytesIO(b""), "empty.py")).text
        assert ana.get("/attempts/3/work").data == taken["과제.PY"]
