"""`grader.check` and the starting notebook, in a real kernel."""

import json
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

import grader
from grader.cli import main

HEIGHT = "def height(t):\n    return 1 + max(map(height, t.branches), default=-1)"
FACTORIAL = "def factorial(n):\n    return n * factorial(n - 1) if n else ONE"
OUTPUTS = ("display_data", "update_display_data", "stream", "error")


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
        patch.setenv("GRADE_NO_SEARCH", "1")
        manager, client = start_new_kernel()
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def run(kernel):
    def run(*cells, shown=-1):
        """Gives one output of the last cell."""
        for cell in cells:
            messages = []
            kernel.execute_interactive(cell, output_hook=messages.append, timeout=120, stop_on_error=False)
        contents = [each["content"] for each in messages if each["msg_type"] in OUTPUTS]
        return contents[shown].get("data", contents[shown]) if contents else {}

    run(f"get_ipython().reset(); import os; os.chdir({str(Path.cwd())!r})", "import grader")
    return run


def test_only_the_current_definitions_count(run):
    check = "grader.check('factorial')"
    assert run("ONE = 2", FACTORIAL, "factorial(3)", check)["text/plain"].startswith("NOT YET")
    shown = run("ONE = 1", "def factorial(:", "1 / 0", "from grader import check", "check('factorial')")
    assert shown["text/plain"].startswith("PASSED  100/100")
    assert "no assignment nothing" in run("grader.check('nothing')")["text"]
    assert "in quotes" in run("grader.check(factorial)")["text"]


def test_the_score_shows_before_the_feedback(run):
    first = run("ONE = 2", FACTORIAL, "grader.check('factorial')", shown=0)["text/plain"]
    assert first.startswith("NOT YET") and first.endswith("Please wait for the feedback.")


def test_an_endless_loop_is_explained_and_the_kernel_goes_on(run):
    shown = run("def findMazePath(x, y):\n    while True:\n        pass", "grader.check('maze')")
    assert "infinite-loop" in shown["text/plain"] and "line 2 of cell [" in shown["text/plain"]
    assert "grade trace" not in shown["text/plain"] and "replay-data" in shown["text/html"]
    assert run("print(6 * 7)")["text"] == "42\n"


def test_a_program_is_its_last_cell_with_what_that_needs(run):
    Path("r.py").write_text("print(8)")
    Path("p.yaml").write_text("{format: 1, kind: program, title: P, reference: r.py, cases: [{stdin: ''}]}")
    shown = run("n = 4", "m = 1\nprint(m)", "print(n + n)", "grader.check('p.yaml')")
    assert shown["text/plain"].startswith("PASSED")


def test_a_notebook_for_colab_needs_no_folder_and_checks_each_question(run):
    assert main(["bank", "export", "trees", "--for", "students", "--install-url", "https://example.org/g.whl"]) == 0
    cells = [
        cell["source"]
        for cell in json.loads(Path("trees-students/trees.ipynb").read_text())["cells"]
        if "outputs" in cell
    ]
    install, files, shared, _stub, first, _other, second = cells
    assert install.startswith('%pip install -q "https://example.org/g.whl"')
    shown = run(files, shared, HEIGHT, first)["text/plain"]
    assert shown.startswith("PASSED  50/50") and "Hidden cases" in shown
    assert run(second)["text/plain"].startswith("NOT YET  0/50")


@pytest.mark.parametrize("assignment", ["maze", "trees", "folders"])
def test_a_starting_notebook_is_graded_as_its_stub_is(assignment):
    assert main(["start", assignment, "stub.py"]) == main(["start", assignment, "--notebook"]) == 0
    stub, notebook = (grader.grade(file, assignment) for file in ("stub.py", f"{assignment}.ipynb"))
    assert [each.code for each in notebook.findings] == [each.code for each in stub.findings] != []


def test_outside_a_notebook_it_says_what_to_use():
    with pytest.raises(grader.UsageError, match="grade submit"):
        grader.check("maze")
