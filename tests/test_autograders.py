"""The exported autograders, run by their own scripts."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from classes import notebook
from courses import ANSWERS, write_course, write_double
from helpers import REFERENCE, ROOT, bundled, edited, need, small_maze_assignment, starting_with
from test_sandbox import hide_landlock
from wheels import unpack

from grader import UsageError
from grader.assignment.exercise import Exercise
from grader.bank.handout.hosted import find_work
from grader.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sites run Linux")

EXAMPLE = ROOT / "examples" / "depth-plugin"
POWER = (EXAMPLE / "halving.py").read_text()
MARKUP = "</pre><script>alert(1)</script>\x1b[2J\n```\n# heading"
PRYING = """
def parent(process):
    return open(f"/proc/{process}/stat").read().split()[3]

def opens(path, mode="rb"):
    try:
        return bool(open(path, mode))
    except PermissionError:
        return False

def pry():
    assert opens(f"{ROOT}/run_autograder"), "Landlock is meant to be off"
    grader = parent(parent("self"))
    assert not opens(f"{ROOT}/source/assignment/halving.yaml") and not opens(f"/proc/{grader}/mem")
    assert not opens(f"{ROOT}/results/results.json", "wb") and not opens(f"/proc/{grader}/fd/1", "wb")
"""


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", timeout=900, **options)


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def put(folder, files):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(text) if isinstance(text, Path) else (folder / name).write_text(text)
    return folder


def python310(folder):
    """An environment whose python3 is 3.10 and, as in Gradescope's image, runs for any user."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    places = (
        shutil.which("python3.10"),
        *pyenv.glob("versions/3.10*/bin/python3.10"),
        *ROOT.glob(".venv/*/bin/python3.10"),
    )
    prefixes = (run(each, "-c", "import sys; print(sys.base_prefix)").stdout.strip() for each in places if each)
    found = next(filter(None, prefixes), None)
    need(found, "no Python 3.10")
    prefix, environment = Path(found), dict(os.environ)
    if os.geteuid() == 0 and not all(each.stat().st_mode & 1 for each in prefix.parents):
        unneeded = shutil.ignore_patterns("test", "site-packages", "include", "share", "config-3*", "*.opt-?.pyc")
        prefix = shutil.copytree(prefix, folder / "python", symlinks=True, ignore=unneeded)
        environment["LD_LIBRARY_PATH"] = str(prefix / "lib")
    put(folder / "bin", {"python3": prefix / "bin/python3.10"})
    return environment | {"PATH": f"{folder / 'bin'}:{environment['PATH']}"}


@pytest.mark.slow
def test_gradescope_from_installed_wheels_to_results(open_folder, tmp_path, wheels):
    """One test, because building the image is slow."""
    environment = python310(open_folder)
    site, root = tmp_path / "site", open_folder / "autograder"
    unpack(site, wheels.ours(), wheels.example())
    grade, installed = (sys.executable, "-m", "grader"), os.environ | {"PYTHONPATH": str(site)}
    assert succeed(sys.executable, "-c", "import grader; print(grader.__file__)", env=installed).stdout.startswith(
        str(site)
    )
    succeed(*grade, "bank", "export", EXAMPLE / "halving.yaml", "--for", "gradescope", env=installed)
    shutil.rmtree(site)

    with zipfile.ZipFile("halving-gradescope.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert not [name for name in archive.namelist() if "bundled" in name]
        assert not re.search(b"jdk|recursion.grader", archive.read("setup.sh") + archive.read("requirements.txt"))
        archive.extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    succeed("bash", root / "source/setup.sh", env=environment)
    assert succeed(root / "runtime/bin/python", "-V", env=environment).stdout.startswith("Python 3.10.")

    def hand_in(files, **options):
        put(root / "submission", files)
        done = succeed(root / "run_autograder", cwd=root, env=environment, **options)
        assert "Warning" not in done.stderr or os.geteuid() != 0
        results = json.loads((root / "results/results.json").read_text())
        assert results["score"] == sum(test.get("score", 0) for test in results["tests"])
        assert {results[key] for key in results if key.endswith("_format")} == {"text"}
        return results

    right = hand_in({"week 3/My Answer.py": POWER, "notes.txt": ""})
    assert right["score"] == 120 and "week 3/My Answer.py" in right["output"]
    assert [test["status"] for test in right["tests"] if "status" in test] == ["passed"] * 4

    deep = hand_in({"halving.py": (EXAMPLE / "one_at_a_time.py").read_text()})
    assert (deep["score"], deep["extra_data"]["findings"]) == (100, ["too-deep"])

    nosy = hand_in({"halving.py": edited(POWER, "    if exp", "    assert base != 7, (base, exponent)\n    if exp")})
    assert nosy["tests"][-1] == {"name": "Case: hidden-1", "status": "failed", "output": ""}
    assert "201" not in json.dumps(nosy)

    missing = hand_in({"halving.pdf": POWER, "halving.py": root / "source/assignment/reference/halving.py"})
    assert missing["score"] == 0 and "it is a link, not a file. Hand in your work as halving.py." in missing["output"]

    if os.geteuid() == 0:
        source = f"ROOT = {str(root)!r}\n{PRYING}" + edited(POWER, "    if exp", "    pry()\n    if exp")
        assert hand_in({"halving.py": source}, preexec_fn=hide_landlock)["score"] == 120

    # With a course's rules, and none of the extra `course` in the image.
    write_course(write_double() | {"show_hidden": "after-due"})
    assert main(["bank", "export", "double", "--for", "gradescope", "--course", "course.yaml", "--out", "ruled"]) == 0
    shutil.copy("ruled/rules.json", root / "source")
    (root / "submission_metadata.json").write_text('{"created_at": "2027-03-02T09:00:00.000000-08:00"}')
    put(root / "submission", {"halving.py": POWER})
    succeed(root / "run_autograder", cwd=root, env=environment)
    assert json.loads((root / "results/results.json").read_text())["score"] == 96

    [plugin] = root.glob("runtime/lib/*/site-packages/grader_depth.py")
    plugin.write_text(edited(plugin.read_text(), "result.run.depth >", "1 / 0 >"))
    put(root / "submission", {"halving.py": POWER})
    broken = run(root / "run_autograder", cwd=root, env=environment)
    assert broken.returncode == 3 and "max-depth crashed" in broken.stderr
    assert not (root / "results/results.json").exists()


def test_the_gradescope_runner_shows_only_that_a_hidden_case_failed():
    write_double()
    assert main(["bank", "export", "double.yaml", "--for", "gradescope", "--out", "source"]) == 0
    work = put(Path("submission"), {"double.py": ANSWERS[75]})
    results = succeed(sys.executable, "-m", "grader.bank.handout.hosted", "source", work, "gradescope").stdout
    assert json.loads(results)["tests"][-1] == {"name": "Case: hidden-1", "status": "failed", "output": ""}
    assert json.loads(results)["score"] == 75 and "double(-4)" not in results


@pytest.mark.slow
def test_classroom50_in_a_checkout(tmp_path):
    cases = '[{name: open, grid: "000/000/000"}, {name: shut, grid: "00/11"}, {name: ambush, hidden: true, grid: "0"}]'
    assert main(["bank", "export", str(small_maze_assignment(cases=cases)), "--for", "classroom50"]) == 0
    bundle = tmp_path / "small-classroom50"
    published = b"".join(file.read_bytes() for file in bundle.rglob("*") if file.is_file())
    assert b"ambush" not in published and REFERENCE.encode() not in published

    shadow = "open(__file__ + '.imported', 'w')"
    work = starting_with(f"if N == 2: raise ValueError({MARKUP!r})")
    files = {"small.py": work, "result.json": "{}", **dict.fromkeys(["pip.py", "yaml.py", "grader.py"], shadow)}
    checkout = put(tmp_path / "checkout", files)
    identity = {
        "CLASSROOM": "cs",
        "ASSIGNMENT": "a1",
        "SUBMISSION_TAG": "submit/1",
        "COMMIT_URL": "c",
        "RELEASE_URL": "r",
    }
    done = succeed(sys.executable, bundle / "autograder.py", cwd=checkout, env=os.environ | identity)

    result = json.loads((checkout / "result.json").read_text())
    keys = ("schema", "classroom", "assignment", "submission", "commit", "release", "review")
    assert [result[key] for key in keys] == ["classroom50/result/v1", "cs", "a1", "submit/1", "c", "r", "c"]
    assert [test["passed"] for test in result["tests"]] == [False, True, False]
    assert (result["score"], result["max-score"]) == (50, 100)
    body = (checkout / "release-body.md").read_text()
    assert "<script>" in body and "\x1b" not in body and "Hidden cases" in body
    assert all(line.startswith("    ") for line in body.splitlines())
    assert "<script>" not in done.stdout + done.stderr
    assert not list(checkout.glob("*.imported"))


@pytest.mark.parametrize(("points", "returned", "scores"), [(10, 1, (6, 10)), (2.5, "n", (3, 3)), (2.5, 0, (0, 3))])
def test_classroom50_scores_are_whole_and_add_up(points, returned, scores):
    cases = "[{call: f(1)}, {call: f(1), name: again}, {call: f(2)}]"
    Path("f.yaml").write_text(
        f"{{format: 1, kind: function, title: F, reference: r.py, points: {points}, cases: {cases}}}"
    )
    Path("r.py").write_text("def f(n):\n    return n")
    Path("work.py").write_text(f"def f(n):\n    return {returned}")
    main(["submit", "work.py", "-a", "f.yaml", "--export", "classroom50", "result.json"])
    result = json.loads(Path("result.json").read_text())
    for key, wanted in zip(("score", "max-score"), scores, strict=True):
        assert repr(result[key]) == repr(sum(test[key] for test in result["tests"])) == repr(wanted)


def test_the_zip_asks_for_allowed_imports():
    file = small_maze_assignment("imports: [yaml, numpy, math]")
    assert main(["bank", "export", str(file), "--for", "gradescope", "--out", "out"]) == 0
    assert Path("out/requirements.txt").read_text().lower().split()[-2:] == ["pyyaml", "numpy"]
    assert main(["bank", "export", str(small_maze_assignment("imports: [absent]")), "--for", "gradescope"]) == 2


@pytest.mark.parametrize(("flags", "java"), [([], False), (["--java"], True), (["--language", "Java"], True)])
def test_java_is_installed_and_accepted_only_if_asked_for(flags, java):
    assert main(["bank", "export", "gcd", "--for", "gradescope", "--out", "out", *flags]) == 0
    succeed("bash", "-n", "out/setup.sh")
    assert ("openjdk-17" in Path("out/setup.sh").read_text()) == java
    assert ("java" in json.loads(Path("out/settings.json").read_text())["languages"]) == java


def chosen(files):
    maze = bundled("maze")
    python = maze.registry.languages["python"]
    texts = {name: maze.stub(python) if text == "stub" else text for name, text in files.items()}
    return find_work(maze, put(Path("handed-in"), texts), [python])


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"MAZE.PY": REFERENCE + "syntax error", "old.py": REFERENCE}, "MAZE.py"),
        ({"maze.py.txt": REFERENCE}, "maze.py"),
        ({"lab/maze.ipynb": notebook(REFERENCE)}, "lab/maze.py"),
        ({"maze (1).py": REFERENCE, "test_maze.py": "import maze"}, "maze (1).py"),
        ({"maze.py": "stub", "mine.py": REFERENCE}, "mine.py"),
        ({"maze.py": "stub", "notes.py": ""}, "maze.py"),
        ({"a/maze.py": REFERENCE, "a/b/maze.py": REFERENCE, "__MACOSX/maze.py": "", ".venv/maze.py": ""}, "a/maze.py"),
    ],
)
def test_which_file_is_graded(files, name):
    assert chosen(files).name == name


def test_the_assignments_own_files_are_not_the_work():
    Path("small.py").touch()
    exercise = Exercise(small_maze_assignment("plugins: [small.py]\nfiles: {tools.py: ''}"))
    for name in ("small.py", "other.py"):
        folder = put(Path("handed-in"), {name: REFERENCE if name == "small.py" else "x = 1", "tools.py": ""})
        assert find_work(exercise, folder, [exercise.registry.languages["python"]]).name == name


def test_helper_modules_come_along_but_not_through_a_link():
    files = {"mine.py": "x = 1", "theirs.py": ROOT / "reference/maze.py"}
    assert chosen(files | {"maze.py": f"import mine\n{REFERENCE}"}).files == {"mine.py": b"x = 1"}
    with pytest.raises(UsageError, match="theirs.py: it is a link"):
        chosen(files | {"maze.py": f"import mine, theirs\n{REFERENCE}"})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, r"holds no files\. Hand in your work as maze\.py"),
        ({"Maze.java": ""}, r"only: Maze\.java\. Hand in your work as maze\.py"),
        ({"a.py": REFERENCE, "b.py": REFERENCE + "#"}, r"a\.py, b\.py\. Hand in your work as maze\.py"),
        ({"maze.py": "#" * 300_000}, r"^maze\.py is larger than"),
    ],
)
def test_nothing_to_grade_says_what_to_hand_in(files, message):
    with pytest.raises(UsageError, match=message):
        chosen(files)


def test_a_broken_reference_is_reported_in_the_original(capsys):
    file = small_maze_assignment()
    Path("solution.py").write_text(starting_with("1 / 0"))
    assert main(["bank", "export", str(file), "--for", "gradescope"]) == 2
    assert capsys.readouterr().err.startswith(f"grade: {file}:4: The reference fails")
