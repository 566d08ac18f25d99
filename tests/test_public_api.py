import doctest
import inspect
import os
import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
from helpers import ROOT, cli, small_maze_assignment
from wheels import unpack

import grader

EXAMPLE = ROOT / "examples" / "depth-plugin"

# Its harness answers every call with the same result: enough to show that the public names make a language.
LANGUAGE = """
from grader import Language, Policy, Program, Session, hookimpl

HARNESS = '''while read -r request; do echo '{"run": {"value": 42}, "reusable": true}'; done'''

class Constant(Language):
    name, suffixes = "constant", (".constant",)

    def session(self, submission, assignment):
        policy = Policy(64, 5, read=("/etc/ld.so.cache",), execute=("/bin", "/lib", "/lib64"), system_calls=("execve", "arch_prctl"))
        return Session(Program(policy, command=("/bin/sh", "-c", HARNESS)), {}, 5)

    def functions(self, source):
        return set()

@hookimpl
def grader_languages():
    return [Constant()]
"""

PYTHON_HARNESS = """
import sys

def main():
    for request in sys.stdin:
        print('{"run": {"value": 42}, "reusable": true}', flush=True)
"""

TRANSLATED = """
from grader import Check, Finding, _, hookimpl

@hookimpl
def grader_checks():
    return [Check("plain", lambda attempt, options: [Finding("plain", _("Too plain."))])]

@hookimpl
def grader_data_files():
    return ["ko.po"]
"""


def test_every_public_name_is_the_one_that_type_checkers_are_shown():
    source = (ROOT / "grader" / "__init__.py").read_text()
    shown = {}
    exec(source.replace("TYPE_CHECKING = False", "TYPE_CHECKING = True"), shown)
    assert {name: shown[name] for name in grader.__all__} == {name: getattr(grader, name) for name in grader.__all__}
    assert not hasattr(grader, "Struct")


def test_importing_the_package_loads_nothing_more():
    code = "import sys, grader; print(*(name for name in sys.modules if name.startswith(('grader', 'typing'))))"
    assert subprocess.check_output([sys.executable, "-S", "-c", code], cwd=ROOT, text=True) == "grader\n"


def test_a_public_name_loads_only_its_own_module():
    code = "import sys; from grader import Record; print(*(name for name in sys.modules if name.startswith('grader')))"
    loaded = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=ROOT, text=True).split()
    assert sorted(loaded) == ["grader", "grader.model", "grader.model.objects"]


def test_every_type_in_a_public_field_or_signature_is_public():
    def classes_in(hint):
        inner = hint if isinstance(hint, list) else get_args(hint)
        return {each for part in inner for each in classes_in(part)} | ({hint} if inspect.isclass(hint) else set())

    public = [getattr(grader, name) for name in grader.__all__ if name != "hookimpl"]
    members = [
        member.fget if isinstance(member, property) else member.func if isinstance(member, cached_property) else member
        for owner in filter(inspect.isclass, public)
        for name, member in inspect.getmembers(owner)
        if name == "__init__" or not name.startswith("_")
    ]
    typed = [*public, *filter(inspect.isfunction, members)]
    hints = [get_type_hints(owner, localns={"Example": doctest.Example}) for owner in typed]  # imported for mypy only
    used = {each for found in hints for hint in found.values() for each in classes_in(hint)}
    assert grader.Activation in used
    assert {each for each in used if each.__module__.startswith("grader.") and each not in public} == set()


def test_a_harness_in_python_is_found_wherever_its_plugin_is_installed(tmp_path, monkeypatch):
    Path("constant_harness.py").write_text(PYTHON_HARNESS)
    monkeypatch.syspath_prepend(tmp_path)
    with grader.Session(grader.Program(grader.Policy(256, 5), module="constant_harness"), {}, 5) as session:
        assert session.run(grader.Call(("f",)), grader.Budget(10, 10)).value == 42


def test_a_plugin_brings_the_translations_of_its_own_messages():
    Path("ko.po").write_text('msgid "Too plain."\nmsgstr "너무 단순합니다."\n', "utf-8")
    Path("plain.py").write_text(TRANSLATED)
    Path("r.py").write_text("def f(n):\n    return n")
    keys = "reference: r.py, plugins: [plain.py], checks: [{name: plain}], cases: [{call: f(1)}]"
    Path("f.yaml").write_text(f"{{format: 1, kind: function, title: F, {keys}}}")
    assert "너무 단순합니다." in cli("submit", "r.py", "-a", "f.yaml", "--lang", "ko").stdout
    assert "Too plain." in cli("submit", "r.py", "-a", "f.yaml", "--lang", "en").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="its policy lists Linux's folders")
def test_a_new_language_needs_only_public_names():
    Path("constant.py").write_text(LANGUAGE)
    Path("r.py").write_text("def f(n):\n    return n")
    Path("work.constant").touch()
    keys = "reference: r.py, plugins: [constant.py], cases: [{call: f(42)}, {call: f(1)}]"
    Path("f.yaml").write_text(f"{{format: 1, kind: function, title: F, {keys}}}")
    assert [result.passed for result in grader.grade("work.constant", "f.yaml").results] == [True, False]


def test_the_example_plugin_works_through_its_entry_point(tmp_path, wheels):
    def submit(file, assignment=EXAMPLE / "halving.yaml", **options):
        return cli("submit", file, "-a", assignment, **options)

    assert "Unknown check `max-depth`" in submit(EXAMPLE / "halving.py").stderr
    unpack("site", wheels.example())
    installed = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    deep = submit(EXAMPLE / "one_at_a_time.py", env=installed).stdout
    assert "100/120" in deep and "went 101 calls deep" in deep
    assert "100/100" in submit("solution.py", small_maze_assignment(), env=installed).stdout


def test_each_public_name_has_a_docstring_with_an_example():
    ours = [name for name in grader.__all__ if name != "hookimpl"]  # that one is pluggy's
    assert [name for name in ours if not re.search(r"`|:\n\n", getattr(grader, name).__doc__ or "")] == []
