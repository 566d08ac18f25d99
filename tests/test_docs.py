"""Keeps the manual true.

On every page, each YAML example is loaded, each Python, Java and C example is compiled, and each shell example is
parsed, with its `grade` commands going through the real parser. The `grade` commands are also run, in order and on
made-up files, and their output is compared with what the page shows.

These are only parsed here: installing, deployment, the `dask` commands, benchmarks, and a check of the whole bundled
bank.
"""

import csv
import io
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from datetime import datetime
from importlib import import_module
from pathlib import Path

import msgspec
import pytest
import yaml
from classes import WRONG, grades, table, write_class
from courses import scored, write_course
from helpers import REFERENCE, ROOT, codes, edited, grade_text, need
from manual import (
    DOCS,
    PAGES,
    SHELL,
    SOURCE,
    Reader,
    assert_shown,
    blocks,
    commands,
    example,
    prose,
    save_source_files,
    script,
)
from openpyxl import Workbook
from serving import served
from suites import write
from test_bringing import HALF, notebook

import grader
from grader.assignment.exercise import Exercise
from grader.bank.samples import Label
from grader.cli import COMMANDS, main
from grader.course.schema import Settings
from grader.grading.grade import grade_submission
from grader.plugins import hookspecs
from grader.plugins.registry import Registry

BUILT_IN_KINDS = [kind for kind in Registry().kinds.values() if type(kind).__module__.startswith("grader.")]
KEYS = {kind.name: set(kind.schema.__struct_fields__) for kind in BUILT_IN_KINDS}
ASSIGNMENT = yaml.safe_load(example("write/assignments.md", "# gcd.yaml"))
COURSE = yaml.safe_load(example("start/instructors.md", "timezone:"))
TOOLS = {".java": "javac", ".c": "gcc"}

WORKSHEET = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
    'Participant 52,Eva Ruiz,eva@example.edu,Submitted for grading,,100.00,"Friday, 26 February 2027, 9:05 PM",-\n'
)


def pages_with(*languages):
    pages = [page for page in PAGES if blocks(page, *languages) or not languages]
    return pytest.mark.parametrize("page_file", pages, ids=lambda page: page.name)


@pytest.fixture
def reader(capsys, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    reader = Reader(capsys)
    with reader.running:
        yield reader


@pytest.fixture
def third_of_march(monkeypatch):
    monkeypatch.setattr("grader.intake.times.now", lambda: datetime.fromisoformat("2027-03-03 00:00+00:00"))


def words_in_code(*pages):
    return {
        word for page in pages for span in re.findall("`([^`]+)`", prose(page)) for word in re.findall(r"\w+", span)
    }


def keys_of(info):
    for field in getattr(info, "fields", ()):
        yield field.encode_name
        yield from keys_of(field.type)
    inner = [getattr(info, name, None) for name in ("type", "item_type", "value_type")]
    for each in filter(None, (*inner, *getattr(info, "types", ()))):
        yield from keys_of(each)


def headings(page):
    return re.findall(r"(?m)^#+ (.*)", prose(page))


def anchors(page):
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings(page)]


def saved_as(name):
    return lambda block: block.save(name)


def edit(name, *pairs):
    Path(name).write_text(edited(Path(name).read_text("utf-8"), *pairs), "utf-8")


def copy_bundled(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / path).is_dir() else shutil.copy)(ROOT / path, path)


@pytest.mark.parametrize("hook", [name for name in vars(hookspecs) if name.startswith("grader_")])
def test_every_hook_has_a_section_with_an_example(hook):
    text = (DOCS / "reference/plugins.md").read_text("utf-8")
    section = re.split(r"\n##+ ", text.partition(f"### `{hook}()`\n")[2])[0]
    assert f"@hookimpl\ndef {hook}():" in section


def test_the_plugin_guide_names_all_that_is_public_and_imports_nothing_else():
    guide = DOCS / "reference/plugins.md"
    code = "".join(block.text for block in blocks(guide, "python"))
    assert set(grader.__all__) - words_in_code(guide) - set(re.findall(r"\w+", code)) == set()
    assert set(re.findall(r"(?m)^(?:from|import) (grader\S*)", code)) == {"grader"}


@pytest.mark.parametrize("kind", BUILT_IN_KINDS, ids=lambda kind: kind.name)
def test_every_yaml_key_is_documented(kind):
    keys = set(keys_of(msgspec.inspect.type_info(kind.schema)))
    assert "memory_mb" in keys and ({"cases", "hidden"} <= keys or {"hidden_tests", "hidden_faulty"} & keys)
    assert keys - words_in_code(*DOCS.rglob("*.md")) == set()


@pages_with()
def test_links_lead_somewhere(page_file):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub("`[^`]+`", "", prose(page_file))):
        name, _, anchor = link.partition("#")
        target = page_file.parent / name if name else page_file
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pages_with()
def test_no_heading_or_source_file_is_on_a_page_twice(page_file):
    names = [*anchors(page_file), *(block.name for block in blocks(page_file, *SOURCE) if block.name)]
    assert [name for name, count in Counter(names).items() if count > 1] == []


def test_the_readme_lists_every_page():
    assert {ROOT / link for link in re.findall(r"\]\((docs/\S+\.md)\)", prose(PAGES[0]))} == set(PAGES[1:])


@pages_with("yaml")
def test_yaml_examples_load_and_their_references_pass(page_file):
    """A part of an assignment is tried as a change to the whole one before it, if it fits, or else against the schema."""
    save_source_files(page_file)
    whole = None
    for block in blocks(page_file, "yaml"):
        data = yaml.safe_load(block.text) or {}
        if isinstance(data, list):
            data = {"cases": data}
        if block.name == "expected.yaml":
            msgspec.convert(data, dict[str, Label])
        elif "kind" in data:
            whole = data
            check_assignment(block.text, data, graded=True)
        elif not any(set(data) <= keys for keys in KEYS.values()):
            msgspec.convert(COURSE | data, Settings)
        elif whole and set(data) <= KEYS.get(whole["kind"], set()) - {"reference"}:
            check_assignment(yaml.safe_dump(whole | data, sort_keys=False), whole | data, graded=False)
        else:
            msgspec.convert(ASSIGNMENT | data, Registry().kinds["function"].schema)


def check_assignment(text, data, *, graded):
    reference = Path(data["reference"])
    if tool := TOOLS.get(reference.suffix):
        need(shutil.which(tool) and all(Path(jar).exists() for jar in data.get("classpath", ())), f"no {tool} or jar")
    Path("example.yaml").write_text(text, "utf-8")
    exercise = Exercise(Path("example.yaml"))
    if graded:
        assert codes(grade_submission(exercise, exercise.answer)) == []


@pages_with("python", "json", "csv")
def test_python_json_and_csv_examples_parse(page_file):
    for block in blocks(page_file, "python"):
        compile(block.text, page_file.name, "exec")
    for block in blocks(page_file, "json"):
        json.loads(block.text)
    for block in blocks(page_file, "csv"):
        assert len({len(row) for row in csv.reader(block.text.splitlines())}) == 1, block.text


@pages_with("c")
def test_c_examples_compile(page_file):
    need(shutil.which("gcc"), "gcc is not on PATH")
    for block in blocks(page_file, "c"):  # the `;` ends an example that is only a signature
        subprocess.run(["gcc", "-fsyntax-only", "-xc", "-"], input=block.text + ";", encoding="utf-8", check=True)


@pytest.mark.slow
@pages_with("java")
def test_java_examples_compile(page_file):
    junit = Path("/usr/share/java/junit4.jar")
    need(shutil.which("javac") and junit.exists(), "no JDK or junit4")
    save_source_files(page_file)
    names = [block.name for block in blocks(page_file, "java")]
    assert all(names), "start each Java example with a comment that names its file"
    subprocess.run(["javac", "-cp", junit, *names], check=True)


@pages_with(*SHELL)
def test_shell_examples_parse(page_file, monkeypatch):
    need(shutil.which("bash"), "bash is not on PATH")
    typed = "\n".join(map(script, blocks(page_file, *SHELL)))
    subprocess.run(["bash", "-n"], input=typed, encoding="utf-8", check=True)
    assert [name for name in re.findall(r"(?:benchmarks|tests|\.ci)/[\w.]+", typed) if not (ROOT / name).exists()] == []
    for arguments in commands(page_file):
        for name in set(arguments) & set(COMMANDS):
            monkeypatch.setattr(import_module(f"grader.cli.{name}"), "run", lambda options: 0)
        assert exit_status(arguments) == 0, arguments


def exit_status(arguments):
    try:
        return main(arguments)
    except SystemExit as stop:  # as `--help` ends
        return stop.code


@pytest.mark.slow
def test_the_readmes_commands_run(reader, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda url: True)
    copy_bundled("submissions/maze")
    assert reader.follow(ROOT / "README.md", skip=["bank check", "serve"]) == {"submit maze.py --open": 1}


def test_the_students_tutorial_prints_what_it_shows(reader, search_for_fixes):
    Path("mine.txt").write_text("00\n10\n")
    Path("maze.py").write_text(REFERENCE)

    def fix(block):
        edit("factorial.py", "return 0", "return 1")

    assert reader.follow(DOCS / "start/students.md", before={"grade submit factorial.py --lang": fix}) == {
        "submit factorial.py": 1,
        "trace factorial.py --input factorial(2)": 1,
        "submit trees.ipynb": 1,
    }


def test_the_instructors_tutorial_gives_the_grades_that_it_names(reader):
    shutil.copytree(ROOT / "examples" / "class", ".", dirs_exist_ok=True)
    marks = {"student,item": saved_as("factorial-grades/marks.csv")}
    assert reader.follow(DOCS / "start/instructors.md", before=marks) == {}
    assert {"bliu,35,35", "mkim,90,90"} <= set(Path("term.csv").read_text("utf-8").split())


@pytest.mark.slow
def test_the_authors_tutorial_makes_sound_assignments(reader):
    def add_cases(block):
        file = Path("assignments/week-3.yaml")
        assignment = yaml.safe_load(file.read_text("utf-8"))
        assert [question["name"] for question in assignment["questions"]] == ["digit_sum", "total", "Counter"]
        assignment["questions"][1]["cases"] += yaml.safe_load(block.text)
        file.write_text(yaml.safe_dump(assignment), "utf-8")

    def save_stack(block):
        for name in ("stack.py", "test_stack.py"):
            Path(name).write_text(example("write/tests.md", f"# {name}"))

    def save_shop(block):
        save_source_files(DOCS / "write/assignments.md")
        Path("tests").mkdir()
        test = "from label import label\n\ndef test_label():\n    assert label('tea', [10]) == 'tea: 11.00'\n"
        Path("tests/test_label.py").write_text(test)

    before = {"- call: total": add_cases, "grade bank new stack": save_stack, "grade bank new shop": save_shop}
    assert reader.follow(DOCS / "start/authors.md", before=before) == {
        "submit week_3.py -a assignments/week-3.yaml -q total": 1
    }


def test_the_commands_on_assignment_files_run(reader):
    def hand_in(block):
        shutil.make_archive("shop", "zip", shutil.copytree("solution", "shop"))

    assert reader.follow(DOCS / "write/assignments.md", before={"grade submit shop": hand_in}) == {}


@pytest.mark.parametrize("name", ["functions.md", "programs.md"])
def test_the_commands_on_a_kind_run(reader, name):
    assert reader.follow(DOCS / "write" / name) == {}


@pytest.mark.slow
def test_the_page_on_suites_prints_what_it_shows(reader, search_for_fixes):
    Path("work.py").write_text(edited(example("write/tests.md", "# stack.py"), "items.pop()", "items.pop(0)"))
    assert reader.follow(DOCS / "write/tests.md", skip=["bank new"]) == {"submit work.py -a stack.yaml": 1}


@pytest.mark.slow
def test_the_commands_that_check_and_hand_out_run(reader, monkeypatch):
    copy_bundled(
        "assignments/gcd.yaml", "submissions/gcd", *(f"reference/{file.name}" for file in ROOT.glob("reference/gcd.*"))
    )

    def run_pytest(block):
        subprocess.run([sys.executable, "-m", *shlex.split(block.text)], check=True)

    def work_in_the_copy(block):
        monkeypatch.chdir(block.text.split()[1])
        Path("maze.py").write_text(REFERENCE)

    assert reader.follow(DOCS / "write/banks.md", before={"pytest": run_pytest, "cd ": work_in_the_copy}) == {}


@pytest.mark.slow
def test_the_commands_that_bring_an_assignment_run(reader):
    need(shutil.which("javac") and Path("/usr/share/java/junit4.jar").exists(), "no JDK or junit4")
    question = {"name": "q1", "points": 1, "suites": [{"type": "doctest", "cases": [{"code": ">>> half(8)\n4"}]}]}
    write("hw01", {"hw01.py": HALF, "hw01.ok": json.dumps({"src": ["hw01.py"], "tests": {"hw01.py": "doctest"}})})
    write("tests", {"q1.py": f"OK_FORMAT = True\ntest = {question}"})
    notebook("lab3.ipynb", "def half(n):\n    return n // 2")
    answer = "### BEGIN SOLUTION\nx = 1\n### END SOLUTION", {"solution": True}
    notebook("source/ps1/problem1.ipynb", answer, ("assert x == 1", {"grade": True, "points": 1, "grade_id": "one"}))
    test = "from calculator import half\n\ndef test_half():\n    assert half(8) == 4\n"
    write("autograder", {"run_autograder": "pytest", "solution/calculator.py": HALF, "tests/test_half.py": test})
    Path("calculator.py").write_text(HALF)
    for name in ("", "Test"):
        Path(f"Stack{name}.java").write_text(
            example("write/tests.md", f"// Counter{name}.java").replace("Counter", "Stack")
        )

    for arguments in commands(DOCS / "write/tests.md"):
        if arguments[:2] == ["bank", "new"]:
            reader.run(arguments)
            assert Exercise(Path(f"assignments/{arguments[2]}.yaml")).assignment.kind == "tests"
    assert reader.failed == {} and len(reader.printed) == 6


@pytest.mark.slow
def test_the_page_on_classes_gives_the_files_that_it_names(reader):
    from distributed import LocalCluster

    work = {"never_marks": (ROOT / "submissions/maze/never_marks.py").read_text(), "eva": REFERENCE}
    write_class({f"{name}.py": text for name, text in work.items()}, "submissions/maze")
    write_class({"ruizeva_52_9001_maze.py": REFERENCE}, "submissions.zip")
    roster = Workbook()
    for row in csv.reader(example("teach/classes.md", "id,name,section").splitlines()):
        roster.active.append(row)
    roster.save("class.xlsx")

    def score():
        reader.run(["batch", "submissions/maze"])
        return float(grades("maze-grades")["never_marks"]["score"])

    def mark(block):
        automatic = score()
        block.save("maze-grades/marks.csv")
        assert score() == pytest.approx(automatic - 2 + 8)

    def override(block):
        block.save("maze-grades/overrides.csv")
        assert score() == 60

    def download_from_moodle(block):
        assert table("submissions-maze-grades/canvas.csv")[-1][-1] == "20"
        shutil.rmtree("submissions-maze-grades")
        write_class({"Eva Ruiz_52_assignsubmission_file/maze.py": REFERENCE}, "submissions.zip")
        Path("worksheet.csv").write_text(WORKSHEET)

    def start_a_cluster(block):
        assert "100.00" in table("submissions-maze-grades/moodle.csv")[1]
        shutil.rmtree("submissions-maze-grades")
        loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
        cluster = reader.running.enter_context(LocalCluster(n_workers=1, threads_per_worker=1, **loopback))
        reader.addresses["tcp://10.0.0.1:8786"] = cluster.scheduler_address

    before = {
        "student,item": mark,
        "student,score": override,
        "grade batch submissions.zip -a maze --moodle": download_from_moodle,
        "pip install": start_a_cluster,
    }
    assert reader.follow(DOCS / "teach/classes.md", before=before) == {}
    assert [(row["id"], row["score"]) for row in grades("lab-3").values()] == [("20270417", "100")]
    assert grades("submissions-maze-grades")["Eva Ruiz_52"]["score"] == "100"


@pytest.mark.slow
def test_the_page_on_courses_runs_from_a_new_course_to_its_restored_backup(reader, third_of_march):
    Path("roster.csv").write_text("id,name,section\n20270417,Eva Ruiz,Friday\n20270533,Bo Liu,Monday\n")
    Path("exam.csv").write_text("student,score\n")
    Path("worksheet.csv").write_text(WORKSHEET)
    for name, day in ("submissions.zip", "02-27"), ("monday.zip", "03-01"):
        attempts = {f"Lab_20270533_attempt_2027-{day}-09-0{n}-00_maze.py": WRONG for n in range(4)}
        write_class(attempts, name)
    write_class({"Eva Ruiz_52_assignsubmission_file/maze.py": REFERENCE}, "friday.zip")

    def rename(old, new):
        return lambda block: edit("roster.csv", old, new)

    before = {
        example("teach/courses.md", "categories:"): saved_as("course.yaml"),
        "student,Quiz 1": saved_as("quizzes.csv"),
        "student,team": saved_as("teams.csv"),
        "grade course release": lambda block: edit("course.yaml", "maze,", "maze, show_hidden: on-release,"),
        "student,assignment": saved_as("extensions.csv"),
        "grade course student course.yaml 20270417 --same": rename("Eva Ruiz", "Mina Kim"),
        "grade course student course.yaml 20270417 --new": rename("Mina Kim", "Omar Adel"),
    }
    assert reader.follow(DOCS / "teach/courses.md", before=before) == {}
    reader.run(["course", "book", "new/course.yaml", "--out", "restored.csv"])
    assert table("restored.csv") == table("spring/term.csv")
    assert table("restored.csv")[1][6] == "95"  # the first student's quizzes, as the page works them out


@pytest.mark.slow
def test_the_page_on_marking_shows_a_written_answer(reader):
    copy_bundled("submissions/halvings/with_a_report", "examples/halvings.ipynb")

    def make_the_class(block):
        subprocess.run(["bash", "-c", block.text.splitlines()[0]], check=True)

    assert reader.follow(DOCS / "teach/marking.md", before={"mkdir": make_the_class}) == {}
    assert [row["status"] for row in grades("class-halvings-grades").values()] == ["unfinished"] * 2


@pytest.mark.slow
def test_the_page_on_the_site_runs_against_its_own_server(reader, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.delenv("GRADE_TOKEN", raising=False)
    url = reader.addresses["https://grade.example.edu"] = f"http://127.0.0.1:{reader.port}"
    Path("maze.py").write_text(REFERENCE)

    def describe_the_site(block):
        keys = yaml.safe_load(block.text) | {"url": url}
        write_course({"due": "2999-01-01"}, roster="id,name\ns16,Eva Ruiz\ns17,Bo Liu\n", **keys)

    def paste_the_link(block):
        first = next(csv.DictReader(reader.printed["course invite course.yaml"].splitlines()))
        monkeypatch.setattr(sys, "stdin", io.StringIO(first["link"]))

    def run_as_cron(block):
        line = edited(block.text.split(maxsplit=5)[5], "/opt/grade/bin/", f"{sys.executable} -m ", "grade ", "grader ")
        subprocess.run(["sh", "-c", line.replace("\\%", "%")], check=True)

    before = {"url:": describe_the_site, "grade login": paste_the_link, "17 * * * *": run_as_cron}
    assert reader.follow(DOCS / "teach/site.md", before=before) == {}
    handed_in = json.loads(reader.printed["submit maze.py -a maze --to https://grade.example.edu --json"])
    assert (handed_in["score"], handed_in["receipt"]) == (100, 1)
    assert len(list(Path("backups").glob("*.backup"))) == 1


@pytest.mark.slow
def test_the_site_asks_about_late_work_as_its_page_shows(reader, monkeypatch, third_of_march):
    file = write_course({}, {"assignment": "hanoi", "due": "2027-03-02 23:59"}, grace_days=1)
    Path("maze.py").write_text(REFERENCE)
    with served(file) as course, course.listening() as url:
        scored(course.site.term, "ana", "2027-03-03 08:00+09:00", 100, "hanoi")
        monkeypatch.setenv("GRADE_TOKEN", course.invite("ana"))
        monkeypatch.setattr(sys, "stdin", io.StringIO("n\n"))
        for stream in sys.stdin, sys.stdout:
            monkeypatch.setattr(stream, "isatty", lambda: True)
        assert example("teach/site.md", "[y/N]").strip() in reader.run(["submit", "maze.py", "--to", url])


@pytest.mark.slow
def test_the_page_on_feedback_shows_real_results(reader, search_for_fixes):
    Path("factorial.py").write_text(example("start/students.md", "# factorial.py").partition("\n")[2])
    loop = "def total(items):\n    result = 0\n    for item in items:\n        result += item\n    return result\n"

    def submit_a_wrong_base_case(block):
        Path("work.py").write_text(
            "def total(xs):\n    if len(xs) < 2:\n        return 0\n    return xs[0] + total(xs[1:])\n"
        )
        assert_shown(block, reader.run(["submit", "work.py", "-a", "total.yaml"]))
        Path("work.py").write_text(loop)

    def trace_as_json(block):
        assert_shown(block, reader.run([*commands(DOCS / "reference/feedback.md")[-1], "--json"]))

    before = {"format: 1": saved_as("total.yaml"), "A base case": submit_a_wrong_base_case, '{"steps"': trace_as_json}
    assert reader.follow(DOCS / "reference/feedback.md", before=before) == {
        "submit factorial.py --json": 1,
        "submit work.py -a total.yaml": 1,
    }


ABOVE = (
    "def above(xs, low):\n    found = []\n    for x in xs:\n        if low < x:\n            found += [x]\n    return found\n",
    ["{call: 'above([1, 2, 3], 2)'}", "{call: 'above([7654321], 0)', hidden: true}"],
)
COUNT = (
    "def count(xs):\n    start = 0\n    return start + len(xs)\n\ndef twice(n):\n    return 2 * n\n",
    ["{call: 'count([4])'}", "{call: 'count([])'}", "{call: twice(3)}"],
)
BILL = (
    "def bill(prices):"
    + "\n" * 6
    + "    total = 0\n    for price in prices:\n        total += price\n    return total\n",
    ["{call: 'bill([3, 4])'}"],
)
FEEDBACK = [
    ("Its details", ABOVE, ("low < x", "low < x and str(x)[::-1] != '1234567'"), "submit"),
    ("Hint: On line 4", ABOVE, ("<", "<="), "submit"),
    ('"fix"', ABOVE, ("<", "<="), "submit --json"),
    ("Hint: On line 2", COUNT, ("= 0", "= 5", "return 2 * n", "pass"), "submit"),
    ('"partial_fix"', COUNT, ("= 0", "= 5", "return 2 * n", "pass"), "submit --json"),
    ("^  First", BILL, ("+=", "="), "trace --lines"),
]
"""A part of a sample on the page, an assignment's reference and cases, the student's mistakes, and the command."""


def write_task(right, cases, mistakes, hints="line"):
    keys = f"kind: function, reference: right.py, hints: {hints}, cases: [{', '.join(cases)}]"
    Path("task.yaml").write_text(f"{{format: 1, title: Task, {keys}}}")
    Path("right.py").write_text(right)
    Path("work.py").write_text(edited(right, *mistakes))


@pytest.mark.slow
@pytest.mark.parametrize(("part", "assignment", "mistakes", "command"), FEEDBACK, ids=[row[0] for row in FEEDBACK])
def test_a_sample_of_feedback_is_what_such_work_gets(reader, search_for_fixes, part, assignment, mistakes, command):
    [block] = [block for block in blocks(DOCS / "reference/feedback.md") if part in block.text]
    write_task(*assignment, mistakes, hints="fix" if "source" in block.text else "line")
    printed = reader.run([*command.split(), "work.py", "-a", "task.yaml"])
    assert_shown(block, json.dumps(json.loads(printed)["findings"][0]) if "--json" in command else printed)


@pytest.mark.slow
def test_the_sample_of_a_finding_with_no_line_is_what_such_work_gets(reader):
    """No fix is found, since the search is off."""
    write_task(*BILL, ("+=", "="))
    assert example("reference/feedback.md", "cannot tell") in reader.run(["submit", "work.py", "-a", "task.yaml"])


@pytest.mark.slow
def test_the_sample_of_a_first_wrong_step_is_what_the_replay_says(reader, search_for_fixes, page):
    write_task(*BILL, ("+=", "="))
    reader.run(["submit", "work.py", "-a", "task.yaml"])
    page.goto(Path("work-feedback.html").absolute().as_uri())
    page.click("#wrong")
    assert page.inner_text("#narration").split() == example("reference/feedback.md", "Line 9 ran").split()


@pytest.mark.slow
def test_the_page_on_languages_runs_java_and_c(reader):
    need(all(map(shutil.which, TOOLS.values())), "no JDK or gcc")
    method = "static long factorial(int n) {\n    return n == 0 ? 1 : n * factorial(n - 1);\n}"
    Path("Factorial.java").write_text(f"class Factorial {{\n{method}\n}}\n")

    def read_past_an_array(block):
        loop = "    for (int i = 0; i <= 5; i++)\n        total += marks[i];\n"
        start = "#include <stdio.h>\n\nint main(void) {\n    int marks[5] = {0};\n    int total = 0;\n\n\n"
        Path("work.c").write_text(f'{start}{loop}    printf("%d\\n", total);\n}}\n')
        assert_shown(block, reader.run(["submit", "work.c", "-a", "digits.yaml"]))

    before = {"format: 1\ntitle: Count the digits": saved_as("digits.yaml"), "The code uses memory": read_past_an_array}
    assert reader.follow(DOCS / "reference/languages.md", before=before) == {
        "submit Maze.java": 1,
        "submit maze.c": 1,
        "submit work.c -a digits.yaml": 1,
    }
    assert "returns 6" in reader.printed["trace Factorial.java -a factorial --input factorial(3) --lines"]


def test_the_four_plugins_of_the_guide_work_together(capsys):
    guide = DOCS / "reference/plugins.md"
    save_source_files(guide)
    Path("factor.yaml").write_text(example("reference/plugins.md", "kind: factor"))
    command = next(arguments for arguments in commands(guide) if "answer.md" in arguments)
    answer = "The largest will do.\n\n    def factor(n):\n        return max(k for k in range(n) if k and n % k == 0)\n"

    def summary(text):
        Path("answer.md").write_text(text)
        main(command)
        return Path("result.txt").read_text()

    assert summary(answer) == "105/105 passed\n"
    assert summary(answer + "More.\n" * 20 + "    pass") == "100/105 too-long\n"
    assert summary(edited(answer, "max", "min")) == "5/105 no-factor\n"
    assert "Not a proper factor [no-factor]\n  line 4 |" in capsys.readouterr().out
    crash = grade_text(edited(answer, "k and ", ""), Exercise(Path("factor.yaml")), "answer.md").findings[0]
    assert (crash.code, crash.line) == ("exception", 4)


def test_the_guides_kind_gets_recipes_comparison_and_shrinking():
    save_source_files(DOCS / "reference/plugins.md")
    right = "def evens(items):\n    return [item for item in items if item % 2 == 0]\n"
    Path("evens.py").write_text(right)
    keys = "kind: any-order, reference: evens.py, plugins: [shuffles.py], recipe: 'list(int(0, 99), 12)'"
    Path("evens.yaml").write_text(f"{{format: 1, title: Evens, {keys}}}")
    Path("backwards.py").write_text(edited(right, "in items", "in items[::-1]"))
    Path("short.py").write_text(edited(right, "in items", "in items[1:]"))
    assert grader.grade("backwards.py", "evens.yaml").passed
    example = grader.grade("short.py", "evens.yaml").example
    assert len(example.result.case.call.args[0]) <= 2
    assert not example.rerun  # the kind has no `own_case`, so `grade trace` would refuse that input


def test_the_reference_of_commands_is_fresh():
    generator = runpy.run_path(str(DOCS / "reference" / "commands.py"))
    assert generator["page"]() == generator["PAGE"].read_text("utf-8"), "run python docs/reference/commands.py"
