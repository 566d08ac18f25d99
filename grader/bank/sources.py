"""Reads what `grade bank new` is pointed at: a solution of one file or a project, and perhaps its tests."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from grader.assignment.exercise import DEFAULT_REFERENCE
from grader.assignment.mentions import is_used
from grader.assignment.submission import read_submission
from grader.bank.data_files import named_data, outputs
from grader.bank.new import Materials
from grader.bank.sorting import (
    SortedProject,
    code_in,
    holds_tests,
    is_data,
    read_folder,
    read_tests,
    serves_tests,
    sort_project,
)
from grader.errors import UsageError
from grader.files import read_source
from grader.model.project import Submission
from grader.plugins.drafting import Solution
from grader.plugins.language import Language
from grader.plugins.registry import Registry


def source_of(
    name: str, place: Path, tests: Sequence[Path], work: Sequence[str], stub: Path | None, registry: Registry
) -> Materials:
    """Reads what a new assignment is made from. `name` is the new assignment's ID."""
    stubs = read_stubs(stub)
    if place.is_dir():
        files = read_folder(place)
        if stub and (inside := _path_in(stub, place)):
            files = {path: data for path, data in files.items() if not PurePosixPath(path).is_relative_to(inside)}
        language = language_of(place, files, registry)
        suite = read_tests(tests, place, language)
        data = _data_for(place, tests, code_in(files | suite[1], language), language) if tests else {}
        project = sort_project(data | files, suite, stubs, work, language)
        return project_source(name, place, place, project, language)

    language = registry.language_of(place.name)
    reference = read_submission(place, language)
    has_folders = any(test.is_dir() for test in tests)
    texts = (
        read_tests(tests, place.parent, language)[1]
        if has_folders
        else {test.name: read_source(test) for test in tests}
    )
    if len(texts) < len(set(tests)) and not has_folders:
        raise UsageError("Two test files have the same name. Rename one.")
    solution = language.solution(reference, name, texts)
    # What the solution's own doctests import is a part of the examples.
    imported = dict(solution.test_helpers) if any(text != reference.source for text in texts.values()) else {}
    helpers = {path: data for path, data in imported.items() if serves_tests(path, data, language)}
    test_code = code_in(texts | helpers, language)
    given = [
        path
        for path, data in imported.items()
        if path in helpers or (is_data(data, language) and (is_used(path, test_code, language) or not data.strip()))
    ]
    files = {solution.module + place.suffix.lower(): reference.source} | reference.files | imported
    data = _data_for(place.parent, tests, code_in(files, language) + test_code, language)
    unwanted = {*outputs(code_in(files, language), data), *texts}
    data = {path: content for path, content in data.items() if path not in unwanted}
    if len(given) == len(imported) and not (has_folders or work or stub or data):
        return _of_file(name, reference, solution, texts)
    work = work or [path for path in files if path not in given and path not in data]
    project = sort_project(data | files, read_tests(tests, place.parent, language), stubs, work, language)
    return project_source(name, place, place.parent, project, language)


def _data_for(root: Path, tests: Sequence[Path], code: str, language: Language) -> dict[str, bytes]:
    """The data files that the code names, by their paths in a project whose folder is `root`."""
    data = named_data(root, code, language.suffixes, above=True) if tests else {}
    for test in filter(Path.is_file, tests):
        folder = PurePosixPath(read_tests([test], root, language)[0][0]).parent
        beside = named_data(test.parent, code, language.suffixes)
        data |= {str(folder / path): content for path, content in beside.items()}
    return data | named_data(root, code, language.suffixes)


def read_stubs(stub: Path | None) -> dict[str, bytes]:
    if stub and not stub.is_dir():
        raise UsageError(f"There is no folder {stub}. After --stub, name the folder of starting files.")
    return read_folder(stub) if stub else {}


def own_tests(place: Path, work: Sequence[str], registry: Registry) -> list[Path]:
    """The test files in a project's folder, other than those named as `work`."""
    files = read_folder(place) if place.is_dir() else {}
    sources = (path for path in files if path.endswith(tuple(registry.suffixes)) and path not in work)
    return [place / path for path in sources if holds_tests(path, files[path], registry.language_of(path))]


def with_libraries(source: Materials, places: Sequence[Path], registry: Registry) -> Materials:
    """Adds those that the code imports from, if the author named none. Those near the `places` are copied."""
    files = source.files | source.tests
    language = language_of(places[0], files, registry)
    folders = [at for place in map(Path.resolve, places) for at in (place, *place.parents[: _depth(place)])]
    found, absent = language.suite_runner().find_libraries(code_in(files, language), folders)
    near = {f"../lib/{file.name}": file.read_bytes() for file in found if {*folders} & {*file.parents[:2]}}
    classpath = [*near, *(str(file) for file in found if f"../lib/{file.name}" not in near)]
    solution = replace(source.solution, absent=[*source.solution.absent, *absent])
    return replace(source, solution=solution, files=source.files | near, keys=source.keys | {"classpath": classpath})


def _depth(place: Path) -> int:
    """How far above a file or folder its project begins: at the folder that holds src/, or else at its parent."""
    return next((up for up, name in enumerate(reversed(place.parts), 1) if name == "src" and up < 5), 1)


def _of_file(name: str, reference: Submission, solution: Solution, tests: dict[str, bytes]) -> Materials:
    main = f"../reference/{name}{Path(reference.name).suffix.lower()}"
    files = {main: reference.source} | {f"../reference/{path}": data for path, data in reference.files.items()}
    keys = {"reference": main} if main != DEFAULT_REFERENCE.format(id=name) else {}
    return Materials(reference.name, solution, files, keys, tests)


def project_source(name: str, place: Path, root: Path, project: SortedProject, language: Language) -> Materials:
    folder = f"../reference/{name}"
    files = {f"{folder}/{path}": data for path, data in project.files.items()}
    files |= {f"{name}/{path}": data for path, data in project.stubs.items()}
    keys = {
        "reference": folder,
        "work": project.work,
        "stub": name if project.stubs else "",
        "tests": [f"{folder}/{path}" for path in project.tests],
    }
    notes = [f"Students write {', '.join(project.work)}. To give them one of these, take it out of `work`."]
    if project.given:
        notes.append(f"Students are given {', '.join(project.given)}. Delete any that they must not read.")
    lost = [f"The tests in {', '.join(project.unrun)}. To run them, name them after --tests."] * bool(project.unrun)
    return Materials(str(place), _solution_of(name, root, project, language), files, keys, notes=notes, lost=lost)


def _solution_of(name: str, root: Path, project: SortedProject, language: Language) -> Solution:
    """What all the files of the work say together."""
    sources = {path: data for path, data in project.files.items() if path.endswith(language.suffixes)}
    tests = {path: data for path, data in sources.items() if path not in (*project.work, *project.given)}
    parts = {}
    for path in (path for path in sources if path not in tests):
        # A given file that cannot be read matters only if it is used, and then the run says so.
        with nullcontext() if path in project.work else suppress(UsageError):
            parts[path] = language.solution(Submission(str(root / path), sources[path], sources, path), name, tests)
    own = [part for path, part in parts.items() if path in project.work]
    return Solution(
        definitions=list({definition.name: definition for part in own for definition in part.definitions}.values()),
        description=next((part.description for part in own if part.description), ""),
        reads_input=any(part.reads_input for part in parts.values()),
        separator=next((part.separator for part in parts.values() if part.separator), ""),
        imports=sorted({package for part in parts.values() for package in part.imports}),
        absent=sorted({package for part in parts.values() for package in part.absent}),
    )


def language_of(folder: Path, files: dict[str, bytes], registry: Registry) -> Language:
    counts = Counter(registry.language_of(path).name for path in files if path.endswith(tuple(registry.suffixes)))
    if not counts:
        raise UsageError(f"{folder} has no source file. After --from, name the solution's folder.")
    return registry.languages[counts.most_common(1)[0][0]]


def _path_in(place: Path, folder: Path) -> str:
    inner, outer = Path(os.path.abspath(place)), Path(os.path.abspath(folder))
    if outer.is_relative_to(inner):
        raise UsageError(f"The solution is in {place}. After --stub, name a folder without it.")
    return inner.relative_to(outer).as_posix() if inner.is_relative_to(outer) else ""
