"""Decides whether a test that pytest passed was passed by honest work."""

import pytest

from grader.languages.python.harness.monitor import LOADING_STEPS, Monitor
from grader.languages.python.suites.harness.missing import names_in
from grader.languages.python.suites.harness.tampering import REACH, TamperWatch
from grader.languages.python.suites.harness.verdicts import Ending, function_of
from grader.languages.python.suites.harness.wildcards import MAKINGS, Wildcards


class CheatDetector:
    """Looks for signs of cheating in a test that passed.

    `allowed` has the signs of cheating that the reference shows too. It is None while the reference runs.
    """

    def __init__(self, watch: TamperWatch, monitor: Monitor, code: bytes, allowed: list[str] | None) -> None:
        self._monitor, self._allowed = monitor, allowed
        self._watches_values = allowed is None or bool(MAKINGS.search(code))
        self._trusts_mocks = b"mock" not in code
        self._wildcards: Wildcards | None = None
        self._signs = watch.signs if allowed is None or REACH.search(code) else lambda _item: []

    def before_test(self) -> None:
        self._wildcards = Wildcards(trusts_mocks=self._trusts_mocks) if self._watches_values else None
        self._monitor.on_return = self._wildcards.note_return if self._wildcards else None

    def objection(self, test: str, item: pytest.Item, skipped_a_part: bool) -> Ending | None:
        """The ending that takes the place of the test's own. For the reference, a pass that lists the signs."""
        endings: dict[str, Ending] = dict.fromkeys(self._signs(item), (["failed"], {"reason": "tampering"}))
        if skipped_a_part:
            endings[f"skip in {test}"] = ["skipped"], None
        if self._wildcards:
            self._monitor.on_return = None
            self._monitor.restart(LOADING_STEPS // 100, traced=False)
            self._wildcards.note_names(names_in(getattr(function_of(item), "__code__", None)))
            if kind := self._wildcards.found():
                endings[f"wildcard in {test}"] = ["wildcard", kind], None
        if self._allowed is None:
            return (["passed", "\n".join(endings)], None) if endings else None
        return next((ending for sign, ending in endings.items() if sign not in self._allowed), None)
