"""Keeps the manual true.

A Python or Java block whose first line is a comment with a file name, such as `# top_k.py`, is that file for the
assignments on its page.
"""

import re
import runpy
import shlex
import shutil
import textwrap
from importlib import import_module
from pathlib import Path

import msgspec
import pytest
import yaml
from helpers import REFERENCE, ROOT, codes, edited, grade_text

import grader
from grader.assignment.exercise import Exercise
from grader.cli import COMMANDS, main
from grader.grading.grade import grade_submission
from grader.plugins import hookspecs
from grader.plugins.registry import Registry

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
BUILT_IN_KINDS = [kind for kind in Registry().kinds.values() if type(kind).__module__.startswith("grader.")]
ASSIGNMENT_KEYS = {key for kind in BUILT_IN_KINDS for key in kind.schema.__struct_fields__}

every_page = pytest.mark.parametrize("page_file", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = FENCE.findall(page.read_text("utf-8"))
    return [re.sub(f"(?m)^{margin}", "", text) for margin, language, text in found if language in languages]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def words_in_code(*pages):
    return {
        word for page in pages for span in re.findall("`([^`]+)`", prose(page)) for word in re.findall(r"\w+", span)
    }


def write_files_of(page):
    for text in blocks(page, "python", "java"):
        if named := re.match(r"(?:#|//) ([\w/-]+\.\w+)\n", text):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(text, "utf-8")


def commands_in(text):
    """The arguments of each `grade` command in a shell block."""
    for line in text.replace("\\\n", " ").splitlines():
        for arguments in re.findall(r"(?:^|&& |\$ )(?:\w+=\S+ )*(?:\S*/)?grade ([^&|>;]*)", line):
            yield shlex.split(arguments, comments=True)


def commands(page):
    return [arguments for text in blocks(page, "sh", "bash", "console") for arguments in commands_in(text)]


def keys_of(info):
    for field in getattr(info, "fields", ()):
        yield field.encode_name
        yield from keys_of(field.type)
    inner = [getattr(info, name, None) for name in ("type", "item_type", "value_type")]
    for each in filter(None, (*inner, *getattr(info, "types", ()))):
        yield from keys_of(each)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("hook", [name for name in vars(hookspecs) if name.startswith("grader_")])
def test_every_hook_has_a_section_with_an_example(hook):
    text = (DOCS / "reference/plugins.md").read_text("utf-8")
    section = re.split(r"\n##+ ", text.partition(f"### `{hook}()`\n")[2])[0]
    assert f"@hookimpl\ndef {hook}():" in section


def test_the_plugin_guide_names_all_that_is_public_and_imports_nothing_else():
    guide = DOCS / "reference/plugins.md"
    code = "".join(blocks(guide, "python"))
    assert set(grader.__all__) - words_in_code(guide) - set(re.findall(r"\w+", code)) == set()
    assert set(re.findall(r"(?m)^(?:from|import) (grader\S*)", code)) == {"grader"}


@pytest.mark.parametrize("kind", BUILT_IN_KINDS, ids=lambda kind: kind.name)
def test_every_yaml_key_is_documented(kind):
    keys = set(keys_of(msgspec.inspect.type_info(kind.schema)))
    assert "memory_mb" in keys and ({"cases", "hidden"} <= keys or {"hidden_tests", "hidden_faulty"} & keys)
    assert keys - words_in_code(*DOCS.rglob("*.md")) == set()


@every_page
def test_links_lead_somewhere(page_file):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub("`[^`]+`", "", prose(page_file))):
        name, _, anchor = link.partition("#")
        target = page_file.parent / name if name else page_file
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@every_page
def test_assignments_load_and_their_references_pass(page_file):
    """A fragment is tried as a change to the whole assignment before it."""
    write_files_of(page_file)
    whole = None
    for text in blocks(page_file, "yaml"):
        data = yaml.safe_load(text)
        if "format" in data and "kind" in data:
            whole = data
        elif whole and set(data) <= ASSIGNMENT_KEYS:
            text += yaml.safe_dump({key: value for key, value in whole.items() if key not in data})
        else:
            continue
        reference = Path((whole | data)["reference"])
        if not reference.exists() and (bundled := ROOT / "reference" / reference.name).exists():
            reference.parent.mkdir(exist_ok=True)
            shutil.copy(bundled, reference)
        shown = reference.exists() and reference.stat().st_size
        reference.touch()
        Path("example.yaml").write_text(text, "utf-8")
        exercise = Exercise(Path("example.yaml"))
        if shown and data is whole:
            assert codes(grade_submission(exercise, exercise.answer)) == []


@every_page
def test_python_examples_compile(page_file):
    for text in blocks(page_file, "python"):
        compile(text, page_file.name, "exec")


@every_page
def test_commands_parse(page_file, monkeypatch):
    for arguments in commands(page_file):
        for name in set(arguments) & set(COMMANDS):
            monkeypatch.setattr(import_module(f"grader.cli.{name}"), "run", lambda options: 0)
        assert main(arguments) == 0, arguments


def follow(page, capsys, files):
    """Takes a tutorial's blocks in order, saves those whose language is in `files`, and gives the exit statuses."""
    statuses, printed = [], ""
    for _, language, text in FENCE.findall(page.read_text("utf-8")):
        text = textwrap.dedent(text)
        if language in files:
            Path(files[language]).write_text(text, "utf-8")
        elif language == "text":
            assert [part for part in text.split("...\n") if part not in printed] == [], printed
        else:
            statuses += [main(arguments) for arguments in commands_in(text)]
            printed = capsys.readouterr().out
    return statuses


def test_the_students_tutorial_prints_what_it_shows(capsys, search_for_fixes):
    Path("mine.txt").write_text("00\n10\n")
    Path("maze.py").write_text(REFERENCE)
    assert follow(DOCS / "start/students.md", capsys, {"python": "factorial.py"}) == [0, 1, 1, 1, 0, 0, 0, 0]


def test_the_instructors_tutorial_gives_the_grades_that_it_names(capsys):
    shutil.copytree(ROOT / "examples" / "class", ".", dirs_exist_ok=True)
    files = {"yaml": "course.yaml", "csv": "factorial-grades/marks.csv"}
    assert follow(DOCS / "start/instructors.md", capsys, files) == [0] * 5
    assert {"bliu,35,35", "mkim,90,90"} <= set(Path("term.csv").read_text("utf-8").split())


def test_the_hand_out_commands_run(monkeypatch):
    statuses = []
    for arguments in commands(DOCS / "write/banks.md"):
        if arguments[0] != "bank" and Path("maze-students").exists():
            monkeypatch.chdir("maze-students")
            Path("maze.py").write_text(REFERENCE)
        statuses.append(main(arguments))
    assert set(statuses) == {0}


def test_the_four_plugins_of_the_guide_work_together(capsys):
    guide = DOCS / "reference/plugins.md"
    write_files_of(guide)
    Path("factor.yaml").write_text(blocks(guide, "yaml")[-1])
    *_installed, command = commands(guide)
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
    write_files_of(DOCS / "reference/plugins.md")
    right = "def evens(items):\n    return [item for item in items if item % 2 == 0]\n"
    Path("evens.py").write_text(right)
    keys = "kind: any-order, reference: evens.py, plugins: [shuffles.py], recipe: 'list(int(0, 99), 12)'"
    Path("evens.yaml").write_text(f"{{format: 1, title: Evens, {keys}}}")
    Path("backwards.py").write_text(edited(right, "in items", "in items[::-1]"))
    Path("short.py").write_text(edited(right, "in items", "in items[1:]"))
    assert grader.grade("backwards.py", "evens.yaml").passed
    assert len(grader.grade("short.py", "evens.yaml").example.result.case.call.args[0]) <= 2


def test_the_reference_of_commands_is_fresh():
    generator = runpy.run_path(str(DOCS / "reference" / "commands.py"))
    assert generator["page"]() == generator["PAGE"].read_text("utf-8"), "run python docs/reference/commands.py"
