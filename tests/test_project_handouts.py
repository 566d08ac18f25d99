"""What students get of a project: all that they need, and nothing of the solution or the hidden tests."""

import io
import json
import tempfile
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.catalogue import catalogue
from grader.assignment.exercise import Exercise
from grader.bank.checker import Checker
from grader.bank.handout import students
from grader.bank.handout.files import write
from grader.cli import main
from grader.disk import zipped
from grader.errors import AssignmentError, UsageError
from grader.grading.grade import grade_submission
from grader.languages.python.plugin import Python
from grader.model.project import Submission
from grader.server.assignments import ServedAssignment

PRICE = """\
from rates import TAX

DISCOUNTS = {"SECRET_gold": 20, "SECRET_silver": 10, "SECRET_none": 0}


def _rounded(amount):
    SECRET_cents = round(amount * 100)
    return SECRET_cents / 100


def total(amounts, tiers={"SECRET_a": 1, "SECRET_b": 2, "SECRET_c": 3}):
    SECRET_sum = sum(amounts) - DISCOUNTS["SECRET_none"]
    return _rounded(SECRET_sum * TAX)
"""
LABEL = """\
from price import total


def label(name, amounts):
    SECRET_amount = total(amounts)  # with tax
    SECRET_title = name.strip().title()
    return f"{SECRET_title}: {SECRET_amount}"
"""
SOLUTION = {"solution/price.py": PRICE, "solution/label.py": LABEL, "solution/rates.py": "TAX = 2\n"}
CALLS = {"kind": "function", "cases": [{"call": "total([1, 2])"}, {"call": "label('tea', [3])"}]}
VISIBLE = "from label import label\n\ndef test_label():\n    assert label('tea', [3]) == 'Tea: 6.0'\n"
HIDDEN = """\
from oracle import answer
from price import total

def test_HIDDEN_total():
    assert total([41]) == answer()
"""
ORACLE = "def answer():  # HIDDEN\n    return float(open('expected.txt').read().split()[0])\n"
STUB = "# {{statement}}\nfrom rates import TAX\n\n\ndef total(amounts):\n    pass\n"


def project(files=None, folder=Path(), /, **keys):
    data = {"format": 1, "title": "Shop", "statement": "Add it up.", "reference": "solution"}
    data |= {"work": ["price.py", "label.py"]} | (keys if "kind" in keys else CALLS | keys)
    text = yaml.safe_dump({key: value for key, value in data.items() if value is not None})
    for path, content in (SOLUTION | (files or {}) | {"shop.yaml": text}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / "shop.yaml"


def contents(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def unpacked(files):
    """With what is inside zips too."""
    for path, content in files.items():
        yield path, content
        if zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                yield from unpacked({f"{path}/{name}": archive.read(name) for name in archive.namelist()})


def by_every_route(exercise, folder):
    assert main(["start", str(exercise.file), str(folder / "started")]) == 0
    copy = students.student_copy(exercise)
    write(students.with_starting_files(exercise, copy, [exercise.language], "https://a.example/a.whl"), folder / "copy")
    assert main(["start", str(folder / "copy/shop.yaml"), str(folder / "again")]) == 0
    assert contents(folder / "again") == contents(folder / "started")
    site = ServedAssignment.starting_files(SimpleNamespace(id="shop", exercise=exercise))
    return dict(unpacked(contents(folder) | site))


def test_start_writes_skeletons_and_given_files_and_overwrites_nothing(capsys):
    project({"solution/data/rates.bin": b"\xff\0", "solution/README.md": "Read me."})
    assert main(["start", "shop.yaml"]) == 0
    assert "Fill in price.py, label.py, then run: grade submit shop -a shop.yaml" in capsys.readouterr().out
    files = contents("shop")
    assert set(files) == {"price.py", "label.py", "rates.py", "data/rates.bin", "README.md"}
    assert files["price.py"].startswith(b"# Add it up.") and b"def total(amounts, tiers=None):" in files["price.py"]
    assert (
        files["label.py"] == b"from price import total\n\n\ndef label(name, amounts):\n    raise NotImplementedError\n"
    )
    assert files["data/rates.bin"] == b"\xff\0"

    Path("shop/price.py").unlink()
    Path("shop/label.py").write_text("mine")
    assert main(["start", "shop.yaml"]) == main(["start", "shop.yaml", "shop"]) == 2
    assert "grade start shop.yaml shop2" in capsys.readouterr().err
    assert Path("shop/label.py").read_text() == "mine" and not Path("shop/price.py").exists()


@pytest.mark.parametrize("arguments", [["mine.py"], ["--notebook"]])
def test_a_project_does_not_fit_in_one_file(arguments, capsys):
    assert main(["start", str(project()), *arguments]) == 2
    assert "needs a folder" in capsys.readouterr().err


def test_a_stub_folder_is_handed_out_and_a_file_that_it_lacks_gets_a_skeleton():
    exercise = Exercise(project({"starter/price.py": STUB, "starter/docs/how.txt": "How."}, stub="starter"))
    files = by_every_route(exercise, Path("out"))
    assert files["started/price.py"] == files["shop.zip/price.py"] == files["copy/price.py"]
    assert files["started/price.py"].decode() == STUB.replace("{{statement}}", "Add it up.")
    assert b"def label(" in files["started/label.py"] and files["copy/docs/how.txt"] == b"How."
    assert b"grade submit . -a shop.yaml" in files["copy/README.txt"]


def test_a_reference_of_one_file_may_have_a_stub_folder():
    files = {"twice.py": "def twice(n):\n    return n + n\n", "starter/mine.py": "def twice(n): ...\n"}
    project(files, reference="twice.py", work=None, stub="starter", cases=[{"call": "twice(2)"}])
    assert main(["start", "shop.yaml"]) == 0 and Path("mine.py").read_text() == files["starter/mine.py"]


@pytest.mark.parametrize(
    ("files", "keys", "message"),
    [
        ({}, {"stub": "startr"}, "There is no folder startr"),
        ({}, {"stub": "starter code/"}, "There is no folder starter code/"),
        ({}, {"stub": "solution"}, "the solution is in it"),
        ({}, {"stub": "."}, "the solution is in it"),
        ({}, {"stub": PRICE}, "The stub price.py gives away"),
        ({"s/label.py": "# Write me.\r\n" + LABEL.replace("  # with tax", "")}, {"stub": "s"}, "gives away"),
        ({"s/price.py": STUB, "s/mine.py": PRICE.replace("100", "10")}, {"stub": "s"}, "The stub mine.py gives away"),
        ({"s/all.zip": zipped({"x/label.py": b""})}, {"stub": "s"}, "The stub all.zip gives away"),
        ({}, {"files": ["solution/label.py"]}, "another key names it too"),
        ({"lib/label.py": "x = 1"}, {"files": ["lib/label.py"]}, "Students would get label.py"),
        ({"aid.py": LABEL}, {"given": "aid.py"}, "Students would get aid.py"),
        ({"test_a.py": VISIBLE}, {"kind": "tests", "tests": ["."]}, "the solution is in it"),
    ],
)
def test_a_project_that_would_give_the_solution_away_is_refused_at_its_line(files, keys, message):
    with pytest.raises(AssignmentError, match=r"shop.yaml:\d+: .*" + message):
        Exercise(project(files, **keys))


def test_a_stored_assignment_whose_stub_names_no_folder_is_graded_but_not_handed_out(capsys):
    file = project({"f.py": "def f(): return 1"}, reference="f.py", work=None, stub="starter", cases=[{"call": "f()"}])
    assert main(["submit", "f.py", "-a", str(file)]) == 0
    assert main(["start", str(file)]) == 2 and "There is no folder starter" in capsys.readouterr().err


def test_a_given_file_that_is_much_like_one_to_write_is_still_given():
    like = LABEL.replace("def label", "def tag")
    exercise = Exercise(project({"solution/tag.py": like, "solution/rates.py": "TAX = 2\ndef f():\n    import tag\n"}))
    assert "tag.py" in exercise.stubs.given


def notebook_of(source):
    return json.dumps({"cells": [{"cell_type": "code", "source": source.splitlines(keepends=True)}]}, indent=1)


FORMS = {
    "same": lambda source: source,
    "saved on Windows": lambda source: ("\ufeff" + source.replace("\n", "\r\n")).encode("utf-16-le"),
    "commented": lambda source: "# My solution\n" + source.replace(":\n", ":  # see the notes\n"),
    "a draft": lambda source: source.replace("return", "yield"),
    "a notebook": notebook_of,
    "in notes": lambda source: f"The answer:\n\n```python\n{source}```\n",
}
NAMES = ["{}.py.txt", "{}_old.py", "{} copy.py", "old/{}.py", "#{}.py#", "{}.py~", "{}.pyc", "notes.md", "a/b/final.py"]
STRAYS = st.tuples(
    st.sampled_from(["solution", "solution", "starter"]),
    st.sampled_from([*NAMES, "upload.zip"]),
    st.sampled_from(["price", "label"]),
    st.sampled_from(list(FORMS)),
)


@settings(max_examples=40)
@given(st.lists(STRAYS, min_size=1, max_size=3), st.booleans(), st.booleans())
def test_no_copy_of_the_solution_is_handed_out_wherever_it_lies(strays, has_work, has_stubs):
    files = {"starter/price.py": STUB}
    for folder, name, module, form in strays:
        content = FORMS[form](SOLUTION[f"solution/{module}.py"])
        content = content.encode() if isinstance(content, str) else content
        files[f"{folder}/{name.format(module)}"] = zipped({f"{module}.py": content}) if "zip" in name else content
    with tempfile.TemporaryDirectory() as folder:
        keys = ({} if has_work else {"work": None}) | ({"stub": "starter"} if has_stubs else {})
        try:
            exercise = Exercise(project(files, Path(folder), **keys))
            handed_out = by_every_route(exercise, Path(folder, "out"))
        except (AssignmentError, UsageError) as error:
            assert has_stubs and "gives away" in str(error)
            return
    assert "started/rates.py" in handed_out
    assert [path for path, content in handed_out.items() if b"SECRET" in content.replace(b"\0", b"")] == []


@pytest.mark.parametrize("in_one_file", [False, True])
def test_hidden_tests_their_helpers_and_their_data_stay_behind(in_one_file):
    whole = VISIBLE + HIDDEN if in_one_file else HIDDEN
    files = {
        "test_shop.py": whole if in_one_file else VISIBLE + "expected = 1\n",
        "test_more.py": whole,
        "solution/oracle.py": ORACLE,
        "solution/expected.txt": "82 HIDDEN",
        "solution/tests/test_kept.py": whole,
        "starter/price.py": STUB,
        "starter/tests/test_kept.py": whole,
        "starter/expected.txt": "82 HIDDEN",
    }
    hidden = "test_shop.py::test_HIDDEN_total" if in_one_file else "test_more.py"
    if in_one_file:  # a visible file may not import what only its hidden test needs
        files = {path: text.replace("from oracle import answer\n", "") for path, text in files.items()}
        files = {path: text.replace("== answer()", "== __import__('oracle').answer()") for path, text in files.items()}
    exercise = Exercise(project(files, kind="tests", tests=["test_shop.py"], hidden_tests=[hidden], stub="starter"))
    handed_out = by_every_route(exercise, Path("out"))
    assert "started/test_shop.py" in handed_out
    assert [path for path, content in handed_out.items() if b"HIDDEN" in content] == []


def test_the_skeletons_of_a_package_load():
    files = {
        "solution/shop/__init__.py": '"""SECRET"""\nfrom .cart import Cart\n',
        "solution/shop/base.py": "class Base:\n    LIMITS = [11, 22]\n    def size(self):\n        return 33\n",
        "solution/shop/cart.py": "from .base import Base\nclass Cart(Base):\n    async def pay(self): return 44\n",
    }
    exercise = Exercise(project(files, work=["shop"], cases=[{"call": "Cart().size() + Cart.LIMITS[0]"}]))
    stubs = exercise.starting_files(exercise.language)
    assert not any(word in text for text in stubs.values() for word in (b"SECRET", b"11", b"33", b"44"))
    name = exercise.stub_name(exercise.language)
    report = grade_submission(exercise, Submission(name, stubs.pop(name), stubs, name))
    assert [finding.code for finding in report.findings] == ["not-implemented"]


def test_a_java_skeleton_has_no_table_and_no_body():
    source = """
        package shop;
        public class Price {
            public static final int[] RATES = {11, 22}, MORE = {33};
            public static final int LIMIT = 5, ANSWER = 44;
            public static final Runnable RULE = () -> { int secret; };
            private static final int[] START = {11};
            public Price() { this(START); }
            public Price(int[] start) {}
            public static final int LATE;
            static { LATE = 55; }
            public enum Tier {
                GOLD(66) { int off() { return 77; } };
                private static final int[] SECRET = {88};
                Tier(int secret) {}
                int off() { return 99; }
            }
            public interface Rule { int[] TABLE = {111}; default int of() { return 222; } }
            public record Item(int cents) { public Item { assert cents < 333; } }
        }"""
    java = Exercise(project()).registry.languages["java"]
    stub = java.skeleton(source, ["Price", "ANSWER", "off"], {})
    assert not any(str(digit * 11) in stub for digit in range(1, 10)) and "secret" not in stub.lower()
    assert all(part in stub for part in ("package shop;", "public class Price", "LIMIT = 5", "START = null", "GOLD"))


@pytest.mark.parametrize("name", ["price_v2.py", "answers.py", "solutions/price.py", "submissions/kim/price.py"])
def test_another_solution_and_another_version_of_the_assignment_are_not_given(name):
    other = "".join(f"{each} = 'SECRET'\n" for each in Python().defines(SOLUTION["solution/price.py"]))
    older = "format: 1\nkind: function\ncases: [{call: total(SECRET), hidden: true}]\n"
    files = {f"solution/{name}": other, "solution/2026.yaml": older, "solution/settings.yaml": "format: csv\n"}
    given = Exercise(project(files)).stubs.given
    assert "settings.yaml" in given and not {name, "2026.yaml"} & set(given)


def test_a_module_that_is_imported_from_its_own_package_is_given_though_the_work_has_its_names():
    other = "".join(f"{each} = 0\n" for each in Python().defines(SOLUTION["solution/price.py"]))
    files = {"solution/export/price.py": other, "solution/menu.py": "from export import price\n"}
    assert "export/price.py" in Exercise(project(files)).stubs.given


@pytest.mark.parametrize("name", ['f"big{1}.in"', '"big%d.in" % 1', '"big" + str(1) + ".in"', 'glob("b*.in")[0]'])
def test_data_whose_name_a_hidden_test_builds_stays_behind(name):
    files = {
        "test_shop.py": VISIBLE + "    assert open(f'small{1}.in')\n",
        "test_more.py": f"from glob import glob\ndef test_more():\n    assert open({name})\n",
    } | {f"solution/{path}": path for path in ("big1.in", "big1.out", "small1.in", "small1.out")}
    given = Exercise(project(files, kind="tests", tests=["test_shop.py"], hidden_tests=["test_more.py"])).stubs.given
    assert {path for path in given if "1" in path} == {"small1.in", "small1.out"}


def test_the_output_beside_a_hidden_cases_input_stays_behind():
    files = {f"solution/{path}": "7" for path in ("a.in", "a.out", "b.in", "b.out")}
    cases = [{"call": "label('a.in', [1])"}, {"call": "label('b.in', [1])", "hidden": True}]
    assert set(Exercise(project(files, cases=cases)).stubs.given) == {"rates.py", "a.in", "a.out"}


def test_a_skeleton_keeps_the_import_through_which_the_tests_reach_a_module():
    files = {
        "solution/label.py": "import heapq\nimport price\n" + LABEL,
        "solution/test_shop.py": "import heapq\nfrom label import *\n\ndef test_a():\n    assert price.total([3]) == 6\n",
    }
    exercise = Exercise(project(files, kind="tests", tests=["solution/test_shop.py"]))
    stubs = exercise.starting_files(exercise.language)
    assert b"heapq" not in stubs["label.py"]
    assert grade_submission(exercise, Submission("price.py", PRICE.encode(), {"label.py": stubs["label.py"]})).passed


@pytest.mark.parametrize("recursion", [False, True])
def test_a_skeleton_is_told_of_base_cases_only_if_it_must_recurse(recursion):
    files = {"solution/price.py": "def total(amounts):\n    return amounts[0] + total(amounts[1:]) if amounts else 0\n"}
    exercise = Exercise(project(files, recursion=recursion))
    stubs = exercise.starting_files(exercise.language)
    [finding, *_] = grade_submission(exercise, Submission("price.py", stubs.pop("price.py"), stubs)).findings
    assert finding.code == "not-implemented" and ("Base case" in finding.idea) == recursion


def test_the_check_notes_the_points_that_given_code_earns():
    tests = VISIBLE + "\ndef test_tax():\n    import rates\n    assert rates.TAX == 2\n"
    log = Checker(project({"solution/test_shop.py": tests}, kind="tests", tests=["solution/test_shop.py"])).basics()
    assert any("stub earns 50 points" in note for note in log.notes)


def test_a_copy_for_java_says_that_a_jdk_is_needed():
    exercise = Exercise(catalogue()["factorial"])
    for name, says in ("python", False), ("java", True):
        files = students.with_starting_files(
            exercise, {}, [exercise.registry.languages[name]], "https://a.example/a.whl"
        )
        assert (b"JDK" in files["README.txt"]) == says
