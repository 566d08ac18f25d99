"""The reference's results, which a student copy has in place of the reference.

Its fingerprints catch accidents, not cheats: a student copy decides no grade.
"""

import codecs
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.errors import UsageError
from grader.i18n import _
from grader.model import wire
from grader.model.runs import Run, Stop, with_values
from grader.model.verdicts import Case

FORMAT = 1


class RecordedCase(Struct, frozen=True):
    name: str
    inputs: str
    """A fingerprint of the case's inputs."""
    run: Run
    """The reference's run, with its values encoded."""
    needs: tuple[str, ...] = ()
    question: str = ""
    test: str = ""
    weight: float = 1


class Recording(Struct, frozen=True):
    format: int
    suffix: str
    """The suffix of the reference's file, which tells its language."""
    withheld: int
    assignment: str
    """A fingerprint of the YAML's data."""
    files: dict[str, str]
    """A fingerprint of each file that the YAML names."""
    cases: tuple[RecordedCase, ...]
    fingerprint: str = ""
    inner: dict[str, Run] = {}
    """The reference's answers to the calls that it makes of itself on those cases, by their inputs."""
    withheld_by_question: dict[str, int] = {}
    """Older copies have only the total, `withheld`."""
    work: tuple[str, ...] = ()
    """The files of a project that students write, the main one first."""
    given: tuple[str, ...] = ()
    """The other files of a project. They lie beside the YAML file, and are among `files`."""
    homes: dict[str, str] = {}
    """The file of `work` that defines each name that the cases use."""
    stubs: dict[str, bytes] = {}
    """The starting files of a project, or of a stub folder. Students overwrite those beside the YAML file."""
    shares_draws: bool = False
    """Older copies recorded the random numbers of the language's own generators."""

    def withheld_counts(self) -> Counter[str]:
        return Counter(self.withheld_by_question or {"": self.withheld})

    def require_same_assignment(self, file: Path, data: Any) -> None:
        if self.assignment != _fingerprint(data):
            raise _edited(file)

    def require_same_file(self, file: Path, name: str) -> None:
        if not file.is_file() or self.files.get(name) != _file_fingerprint(file.read_bytes()):
            raise _edited(file)

    def named(self, file: Path, cases: Sequence[Case]) -> tuple[Case, ...]:
        """The cases under their names in the original, where a name may have counted the hidden ones too."""
        if inputs_of(cases) != [recorded.inputs for recorded in self.cases]:
            raise _stale(file)
        if not self.shares_draws:
            cases = [replace(case, call=replace(case.call, draws=None)) for case in cases]
        return tuple(replace(case, name=recorded.name) for case, recorded in zip(cases, self.cases, strict=True))

    def runs(self) -> dict[str, Run]:
        return {recorded.name: with_values(recorded.run, wire.decode) for recorded in self.cases}

    def run_of(self, case: Case) -> Run | None:
        """The recorded run with this case's inputs, if there is one and it ended without an error."""
        inputs = _inputs(case)
        run = self.inner.get(inputs) or next(
            (recorded.run for recorded in self.cases if recorded.inputs == inputs), None
        )
        return with_values(run, wire.decode) if run and not run.stop else None


def record(
    data: Any,
    files: Mapping[str, bytes],
    results: Iterable[tuple[Case, Run]],
    suffix: str,
    withheld: Counter[str],
    inner: Iterable[tuple[Case, Run]] = (),
    work: Iterable[str] = (),
    given: Iterable[str] = (),
    stubs: Mapping[str, bytes] | None = None,
) -> bytes:
    results = list(results)
    homes = {name: path for case, _run in results for name, path in case.call.homes.items()}
    cases = tuple(
        RecordedCase(case.name, _inputs(case), _kept(run), case.call.needs, case.question, case.call.test, case.weight)
        for case, run in results
    )
    answers = {_inputs(case): _kept(run) for case, run in inner}
    fingerprints = {name: _file_fingerprint(content) for name, content in files.items()}
    recording = Recording(FORMAT, suffix, withheld.total(), _fingerprint(data), fingerprints, cases)
    recording = replace(recording, work=tuple(work), given=tuple(given), homes=homes, stubs=dict(stubs or {}))
    content = msgspec.to_builtins(
        replace(recording, inner=answers, withheld_by_question=dict(withheld), shares_draws=True)
    )
    return json.dumps(content | {"fingerprint": _fingerprint(content)}).encode() + b"\n"


def _kept(run: Run) -> Run:
    """Keeps only the results of a run. A trace would show how the reference works."""
    outcomes = tuple(replace(outcome, stop=_without_lines(outcome.stop)) for outcome in run.outcomes)
    kept = replace(run, stop=_without_lines(run.stop), outcomes=outcomes, trace=(), trace_cut=False, prints=())
    return with_values(kept, wire.encode)


def _without_lines(stop: Stop | None) -> Stop | None:
    """The stop less its line, frames and variables, which would give the reference away."""
    return stop and replace(stop, line=None, frames=(), variables={})


def read(file: Path) -> Recording:
    try:
        content = json.loads(file.read_bytes())
        if content["format"] != FORMAT:
            raise _stale(file)
        if content["fingerprint"] != _fingerprint(content | {"fingerprint": ""}):
            raise _edited(file)
        return msgspec.convert(content, Recording)
    except (OSError, ValueError, LookupError, TypeError, RecursionError, msgspec.ValidationError):
        raise _edited(file) from None


def inputs_of(cases: Iterable[Case]) -> list[str]:
    """A fingerprint of each case's inputs."""
    return [_inputs(case) for case in cases]


def _inputs(case: Case) -> str:
    call = case.call
    plain = [call.script or call.function, call.args, call.kwargs, call.globals, call.stdin]
    further = [call.argv, call.files, call.writes]  # left out when unused, because older copies lack them
    plain += further if any(further) else []
    plain += [call.player.rpartition(":")[2]] if call.player else []
    return _fingerprint(call.test or _ordered(wire.encode(plain)))


def _ordered(data: Any) -> Any:
    """Sorts the sets in encoded data, because their order differs from one process to the next."""
    if isinstance(data, list):
        return [_ordered(item) for item in data]
    if not isinstance(data, dict):
        return data
    [(tag, content)] = data.items()
    return {tag: sorted(_ordered(content), key=json.dumps) if tag in ("set", "frozenset") else _ordered(content)}


def _fingerprint(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def _file_fingerprint(content: bytes) -> str:
    """Ignores line ends and a byte order mark, which git and editors on Windows change."""
    return _fingerprint(content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").hex())


def _edited(file: Path) -> UsageError:
    message = _("{file} is missing or was changed. Keep your own code, and get a new copy of the other files.")
    return UsageError(message.format(file=file))


def _stale(file: Path) -> UsageError:
    message = _("{file} needs another version of `grade`. Get a new copy of the assignment, and follow its README.txt.")
    return UsageError(message.format(file=file))
