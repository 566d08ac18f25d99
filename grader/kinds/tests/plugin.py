"""Test suites as a kind plugin. The code that reads and runs a suite is imported only when an assignment has one."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from grader import Attempt, Budget, Call, Case, CaseResult, Diagnosis, Draft, Folder, Kind, Run, _, clipped, hookimpl
from grader.kinds.base import RuledKind
from grader.kinds.tests.schema import KnownTest, PreparedSuite, SuiteAssignment
from grader.kinds.tests.verdicts import account, budget_for, fault, passed, share_earned

NAME_WIDTH = 120


class TestsKind(RuledKind[Any]):
    """Grades with an instructor's test suite. A case's `data` is its KnownTest."""

    name = "tests"
    schema = SuiteAssignment
    most_cases = 1000
    exported_keys = ("tests", "hidden_tests", "classpath")

    def paths(self, assignment: SuiteAssignment) -> dict[str, bool]:
        shown = [entry.partition("::")[0] for entry in (*assignment.tests, *assignment.classpath)]
        hidden = [entry.partition("::")[0] for entry in assignment.hidden_tests]
        return dict.fromkeys(hidden, True) | dict.fromkeys(shown, False)

    def prepare(self, assignment: SuiteAssignment, folder: Folder) -> PreparedSuite:
        from grader.kinds.tests.preparing import prepare

        return prepare(assignment, folder)

    def cases(self, assignment: PreparedSuite) -> Sequence[Case]:
        files = {test.name.partition("::")[0] for test in assignment.known if not test.hidden}
        cases: dict[str, Case] = {}
        for number, test in enumerate(sorted(assignment.known, key=lambda test: test.hidden), 1):
            file, _separator, inside = test.name.partition("::")
            file_is_obvious = files == {file} or inside.startswith(f"{PurePosixPath(file).stem}::")
            name = clipped(inside if file_is_obvious else test.name, NAME_WIDTH)
            name = f"{name} #{number}" if name in cases else name
            suite = assignment.whole if test.hidden else assignment.visible
            call = Call(test.needs[:1], needs=test.needs, suite=suite, test=test.id)
            cases[name] = Case(name, call, test.hidden, test, test.weight or 0, key=("tests",))
        return list(cases.values())

    def solved(self, case: Case) -> Run:
        """The reference's run. A student's run of a hidden test shows no calls, so the checks must not expect any."""
        test: KnownTest = case.data
        return Run(value=test.run.value) if test.hidden and passed(test.run) else test.run

    def budget(self, assignment: PreparedSuite, case: Case, expected: Run) -> Budget:
        return budget_for(assignment.limits, case.data.run, efficient=assignment.efficient)

    def judge(self, assignment: PreparedSuite, case: Case, run: Run, expected: Run) -> dict[str, str]:
        return {} if passed(run) else {"test": fault(run)}

    def share(self, attempt: Attempt) -> float:
        weights = sum(result.case.weight for result in attempt.results)
        earned = sum(result.case.weight * share_earned(result.run) for result in attempt.results)
        return earned / weights if weights else float(all(result.passed for result in attempt.results))

    def diagnose(self, attempt: Attempt) -> Diagnosis:
        from grader.kinds.tests.diagnosis import diagnose_tests

        return diagnose_tests(attempt)

    def describe(self, assignment: PreparedSuite, result: CaseResult) -> str:
        return _("The test passed.") if result.passed else "\n".join(account(result.run) or [result.case.name])

    def draft(self, draft: Draft) -> None:
        helpers = draft.solution.test_helpers
        if draft.tests:
            draft.keys |= {"module": draft.solution.module, "tests": [], "files": []}
        for name, content in {**draft.tests, **helpers}.items():
            draft.add_file(f"{draft.id}/{name}", content)
            # Only under `tests` does a file of a package keep its folder.
            draft.keys["files" if name in helpers and "/" not in name else "tests"].append(f"{draft.id}/{name}")
        draft.notes += [f"The tests import `{name}`, so it was copied. Students can read it." for name in helpers]
        count = len(draft.runs())
        draft.notes.append(f"Found {count} tests. Move any file that students must not see to `hidden_tests`.")

    def exported(self, assignment: PreparedSuite, *, public: bool) -> tuple[dict[str, Any], dict[str, bytes]]:
        suite = assignment.visible if public else assignment.whole
        files = {path: suite.files[path] for path in assignment.own_files if path in suite.files}
        places = {str(place) for path in map(PurePosixPath, files) for place in (path, *path.parents)}
        tests = [entry for entry in assignment.entries["tests"] if entry.partition("::")[0] in places]
        keys: dict[str, Any] = {"module": suite.module, "tests": tests}
        # Without the hidden tests, the weights no longer add up to the points.
        if public and not assignment.questions:
            keys["points"] = assignment.points
        if not public and assignment.entries["hidden_tests"]:
            keys["hidden_tests"] = assignment.entries["hidden_tests"]
        libraries = {f"lib/{name}": content for name, content in suite.libraries.items()}
        return keys | ({"classpath": list(libraries)} if libraries else {}), files | libraries


@hookimpl
def grader_kinds() -> list[Kind[Any]]:
    return [TestsKind()]
