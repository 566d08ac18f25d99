"""Libraries are imported once, in a process that is forked for each case."""

import sys
import textwrap
from importlib.util import find_spec

import pytest
from helpers import need

from grader import Budget, Call, Submission
from grader.assignment.catalogue import open_exercise
from grader.explain.variants import Variants
from grader.languages.python.plugin import Python
from grader.languages.python.preloading import guessed, warmth, worth_warming
from grader.sandbox import launch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a fork server")
CALL, BUDGET = Call(("act",)), Budget(10_000, 100)


def assignment_with(folder, imports):
    need(all(map(find_spec, imports)), f"{imports} must be installed")
    (folder / "ref.py").write_text("def act(): return 1\n")
    text = f"format: 1\ntitle: T\nkind: function\nreference: ref.py\nimports: {imports}\n"
    (folder / "a.yaml").write_text(text + "cases: [{call: act()}]\n")
    return open_exercise(folder / "a.yaml").assignment


def work(source):
    return Submission("work.py", textwrap.dedent(source).encode())


def runs(assignment, source, times=2):
    with Python().session(work(source), assignment) as session:
        return [session.run(CALL, BUDGET) for _ in range(times)]


def test_a_case_finds_pandas_loaded_and_untouched(tmp_path):
    source = """
        import sys
        loaded = "pandas" in sys.modules
        import pandas as pd
        def act():
            before = pd.get_option("display.max_rows")
            pd.set_option("display.max_rows", 1)
            return loaded, before
    """
    assert [run.value for run in runs(assignment_with(tmp_path, ["pandas"]), source)] == [(True, 60)] * 2
    [refused] = runs(assignment_with(tmp_path, []), "def act():\n    import pandas", 1)
    assert refused.stop.error == "ModuleNotFoundError"


def test_a_warm_process_is_as_confined_and_draws_the_same_numbers(tmp_path, monkeypatch):
    assignment = assignment_with(tmp_path, ["pandas"])
    drawing = "import numpy as np, tempfile\ndef act(): return np.random.rand(), tempfile.TemporaryFile().write(b'a')"
    warm = [run.value for run in runs(assignment, drawing)]
    if launch.guards_files():
        [run] = runs(assignment, f"import pandas\ndef act(): return pandas.read_csv({str(tmp_path / 'ref.py')!r})", 1)
        assert run.stop.reason == "denied"
    monkeypatch.setattr("grader.languages.python.plugin.warmed", lambda program, setup: program)
    assert warm == [runs(assignment, drawing, 1)[0].value] * 2


def test_work_cannot_have_the_server_import_what_it_likes():
    code = b"import antigravity, csv, numpy.f2py.__main__\nfrom sklearn import tree\n"
    assert worth_warming(code, ["numpy"]) == ["csv", "numpy"]


@pytest.mark.parametrize(
    "body, starts",
    [("pass", 1), ("os.environ['A'] = '1'", 3), ("os.close(os.open('new', os.O_CREAT))", 3), ("csv.reader = 1", 3)],
)
def test_variants_share_a_process_unless_they_leave_a_trace(tmp_path, body, starts):
    variants = [work(f"import os, csv, subprocess\ndef act():\n    {body}\n    return {n}") for n in range(4)]
    with Variants(Python(), variants[0], assignment_with(tmp_path, [])) as runner:
        assert [runner.run(variant, CALL, BUDGET).value for variant in variants[1:]] == [1, 2, 3]
        assert runner.starts == starts


def test_the_command_line_guesses_the_server_that_grading_will_ask_for(tmp_path):
    code = b"import pandas as pd"
    session = Python().session(Submission("a.py", code), assignment_with(tmp_path, ["pandas"]))
    wanted = warmth(code, session.setup["packages"])
    assert wanted[0] and guessed(b"imports:\n  - pandas  # for tables\ncases:\n  - call: f()", [code]) == wanted
    assert guessed((tmp_path / "a.yaml").read_bytes(), [code]) == wanted
