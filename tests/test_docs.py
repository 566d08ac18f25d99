"""Keeps the manual true.

On every page, each YAML example is loaded, each Python, Java and C example is compiled, and each shell example is
parsed, with its `grade` commands going through the real parser. The commands of the README, the tutorials, the pages on
writing assignments and the plugin guide are run too.

These are only parsed here: installing, deployment, a cluster, benchmarks, a running site, a check of the whole bundled
bank, and commands that need the reader's own download, course or assignment for another grader.
"""

import csv
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import msgspec
import pytest
import yaml
from helpers import REFERENCE, ROOT, codes, edited, grade_text, need
from manual import DOCS, PAGES, SHELL, SOURCE, Reader, blocks, commands, example, prose, save_source_files, script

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


def pages_with(*languages):
    pages = [page for page in PAGES if blocks(page, *languages) or not languages]
    return pytest.mark.parametrize("page_file", pages, ids=lambda page: page.name)


@pytest.fixture
def reader(capsys):
    return Reader(capsys)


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
        file = Path("factorial.py")
        file.write_text(edited(file.read_text(), "return 0", "return 1"))

    assert reader.follow(DOCS / "start/students.md", before={"grade submit factorial.py --lang": fix}) == {
        "submit factorial.py": 1,
        "trace factorial.py --input factorial(2)": 1,
        "submit trees.ipynb": 1,
    }


def test_the_instructors_tutorial_gives_the_grades_that_it_names(reader):
    shutil.copytree(ROOT / "examples" / "class", ".", dirs_exist_ok=True)
    marks = {"student,item": lambda block: block.save("factorial-grades/marks.csv")}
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
