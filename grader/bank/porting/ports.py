"""Tells what an author has brought, and makes a project with a test suite of it."""

import re
import sys
import zipfile
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.assignment.mentions import is_imported, is_mentioned, is_used
from grader.bank.data_files import named_data, outputs
from grader.bank.handout.files import Files
from grader.bank.new import Materials
from grader.bank.porting import gradescope, notebooks, ok, otter
from grader.bank.porting.carried.ported_cells import cells_of
from grader.bank.porting.rendering import PortedGroup, named, rendered, without
from grader.bank.sorting import SortedProject, code_in, read_folder
from grader.bank.sources import language_of, project_source
from grader.errors import UsageError
from grader.files import DATA_BYTES, PROJECT_BYTES, PROJECT_FILES, is_clutter, read_source, too_large
from grader.model.cells import is_notebook
from grader.model.project import Submission
from grader.plugins.language import Language
from grader.plugins.registry import Registry

CARRIED = Path(__file__).with_name("carried")
TOOLS = ("otter", "client", "nbgrader", "nose", "IPython", "ipykernel", "gofer")
"""The other graders, and Jupyter. A statement that needs one is passed over when the work is loaded."""
MaterialsWithout = Callable[[Collection[tuple[str, ...]]], Materials]
"""Gives the assignment less some tests, each named by its file, classes and function."""


class PortRequest(Struct, frozen=True):
    """The arguments of `grade bank new`."""

    name: str
    place: Path
    tests: Sequence[Path]
    work: Sequence[str]
    stubs: Files
    registry: Registry


def port(request: PortRequest) -> MaterialsWithout | None:
    """Ports what was written for another grader. None if it was written for none."""
    place, python = request.place, request.registry.languages["python"]
    holders = [path for path in request.tests or [place] if path.is_dir() or path.suffix == ".zip"]
    for holder in holders:
        if gradescope.root_of(files := _read(holder)) is not None:
            return _from_gradescope(request, files, _read(place) if request.tests else {})
    folder = place if place.is_dir() else place.parent
    texts: dict[str, str] = {}
    for test in request.tests or filter(Path.is_dir, [folder / "tests"]):
        parent = test.name if test.is_dir() else test.absolute().parent.name
        for path, data in _read(test).items():
            if path.endswith(".py") and ok.TEST_FILE.search(text := python.text(data)):
                texts[f"{parent}/{path}"] = text
    named_configs = [file for file in request.tests if file.suffix == ".ok"]
    if request.tests and not texts and not named_configs:  # they are plain tests
        if not is_notebook(place.name):
            return None
        raise UsageError(
            "With a notebook, --tests takes okpy's or otter's. For others, save the solution as a .py file."
        )
    if named_configs and not texts:
        return port(replace(request, tests=[]))
    file = next(iter(named_configs or sorted(folder.glob("*.ok"))), None)
    config = ok.OkConfig.read(str(file), python.text(read_source(file))) if file else None
    books = map(notebooks.SourceNotebook.read, sorted(place.glob("*.ipynb")))
    if texts or is_notebook(place.name) or (config and (place.is_dir() or place.name in config.src)):
        return _from_cells_or_examples(request, folder, texts, config)
    if any(book.is_for_nbgrader or book.otter_tests for book in books):
        return _from_cells_or_examples(request, folder, {}, None)
    return None


def _read(place: Path) -> Files:
    """A folder, a zip or one file."""
    if place.is_dir():
        return read_folder(place)
    if place.suffix != ".zip":
        return {place.name: read_source(place, DATA_BYTES)}
    try:
        with zipfile.ZipFile(place) as archive:
            members = [
                member for member in archive.infolist() if not member.is_dir() and member.file_size <= DATA_BYTES
            ]
            if len(members) > PROJECT_FILES or sum(member.file_size for member in members) > PROJECT_BYTES:
                raise too_large()
            parts = {member: re.split(r"[/\\]", member.filename) for member in members}
            return {
                "/".join(path): archive.read(member)
                for member, path in parts.items()
                if not any(part in ("", "..") or ":" in part or is_clutter(part) for part in path)
            }
    except (OSError, zipfile.BadZipFile, RuntimeError) as error:
        raise UsageError(f"Cannot read {place}: {error}.") from None


def _from_gradescope(request: PortRequest, everything: Files, solution: Files) -> MaterialsWithout:
    root = gradescope.root_of(everything) or ""
    files = {path.removeprefix(root): data for path, data in everything.items() if path.startswith(root)}
    wanted, suffixes = gradescope.handed_in(files), tuple(request.registry.suffixes)
    solution = solution or gradescope.solution_in(everything, wanted, suffixes)
    language = language_of(request.place, solution, request.registry)
    tests = gradescope.test_files(files, language)
    if not tests:
        raise UsageError(
            f"The autograder has no pytest, unittest or JUnit tests in {language.name}, the solution's language. "
            "If it compares a program's output, use --from with the solution alone, and copy its cases into the YAML."
        )
    sources = [path for path in solution if path.endswith(language.suffixes) and path not in tests]
    if len(sources) == 1 and len(named_sources := [name for name in wanted if name.endswith(suffixes)]) == 1:
        solution, sources = solution | {named_sources[0]: solution[sources[0]]}, named_sources
    elif len(sources) == 1:
        work = Submission(sources[0], solution[sources[0]])
        module = language.solution(work, request.name, {path: files[path] for path in tests}).module
        path = module + language.suffixes[0] if PurePosixPath(sources[0]).name not in code_in(files, language) else ""
        if path and "/" not in sources[0] and path not in files:
            solution, sources = solution | {path: work.source}, [path]
    chosen = request.work or [path for path in sources if PurePosixPath(path).name in wanted] or sources
    work_files = {path: solution[path] for path in chosen if path in solution}
    others = {
        path: data
        for path, data in (solution | files).items()
        if not gradescope.SOLUTION.search(path.rpartition("/")[0])
    }
    others = {
        path: gradescope.with_paths_here(data) if path.endswith((*suffixes, ".sh")) else data
        for path, data in others.items()
    }
    lost = gradescope.not_carried(files, code_in({path: files[path] for path in tests}, language))
    jars = {f"../lib/{PurePosixPath(path).name}": data for path, data in files.items() if path.endswith(".jar")}

    def source(failing: Collection[tuple[str, ...]]) -> Materials:
        suite = {path: others[path] for path in (*tests, gradescope.RUNNER) if path in others}
        for path in {test[0] for test in failing} & suite.keys():
            names = [test[1:] for test in failing if test[0] == path]
            suite[path] = language.suite_runner().without_tests(language.text(suite[path]), names).encode()
        found = _project(request, work_files, suite, others, language, tests)
        keys = found.keys | {"classpath": list(jars)}
        return replace(found, files=found.files | jars, keys=keys, lost=[*lost, *found.lost])

    return source


def _from_cells_or_examples(
    request: PortRequest, folder: Path, texts: Mapping[str, str], config: ok.OkConfig | None
) -> MaterialsWithout:
    python, place = request.registry.languages["python"], request.place
    paths = _solution_paths(request, folder, config)
    lost = [f"{path}: only Python can be tested." for path in paths if not path.endswith((".py", ".ipynb"))]
    paths = [path for path in paths if path.endswith((".py", ".ipynb"))]
    if not paths:
        raise UsageError(" ".join([f"{place} has no solution in Python.", *lost]))
    notebook = notebooks.SourceNotebook.read(folder / paths[0]) if is_notebook(paths[0]) else None
    others = {path: data for path, data in _beside(folder).items() if not ok.TEST_FILE.search(python.text(data[:5000]))}
    if notebook:
        code, written = notebook.code(python)
        module = re.sub(r"\W|^(?=\d)", "_", request.name)
        # An ID such as `pandas` must not hide the package from the work.
        is_taken = module in sys.modules or find_spec(module) or is_imported(module, python.text(code))
        work, others = {f"{module}{'_work' if is_taken else ''}.py": code}, others | written
    else:
        work = {path: read_source(folder / path) for path in paths}
    if not notebook and len(work) == 1 and not (config and paths[0] in config.src):
        reference = Submission(str(folder / paths[0]), work[paths[0]])
        imported = re.findall(r">>> ((?:from|import) .*)", "\n".join(texts.values()))
        module = python.solution(reference, request.name, {"-": "\n".join(imported).encode()}).module
        work = {re.sub(r"\W", "_", module) + ".py": reference.source}

    reader = ok.OkReader(code_in(work, python))
    for path, data in work.items():
        reader.add_doctests(python.text(data), config.names(path, "doctest") if config and not notebook else [])
    for path in sorted(texts, key=lambda path: [part.zfill(9) for part in re.split(r"(\d+)", path)]):
        reader.add_file(path, texts[path])
    for name, spec in notebook.otter_tests.items() if notebook and not texts else ():
        reader.add_file(name, spec) if isinstance(spec, str) else reader.add_spec(name, spec)
    groups, keys, files, stubs = reader.groups, dict[str, Any](), Files(), request.stubs
    checksums: list[int] = []
    notes: list[str] = []
    if config and config.default_tests and all(map(Path.is_dir, request.tests)):
        groups, optional = _by_default(groups, config.default_tests)
        lost += [f"What `default_tests` leaves out: {', '.join(optional)}."] if optional else []
    if notebook and notebook.is_for_nbgrader:
        groups, released = list(notebooks.nbgrader_groups(notebook, python, lost)), notebook.released()
        checksums = [checksum for _line, checksum in cells_of(released.code(python)[0].decode())]
        files = notebooks.statement(released, request.name, folder, lost)
        keys = {"by_hand": notebooks.by_hand(notebook), "statement": f"{request.name}.md"}
        stubs = stubs or {next(iter(work)): released.code(python)[0], PurePosixPath(paths[0]).name: released.file()}
    elif notebook and groups:
        starting = next(
            (notebooks.SourceNotebook.parse(path, stubs[path]) for path in stubs if is_notebook(path)), None
        )
        files = notebooks.statement(starting or otter.without_answers(notebook, lost), request.name, folder, lost)
        keys = {"by_hand": otter.by_hand(starting or notebook, notes)}
        keys["statement"], files = (f"{request.name}.md", files) if any(map(bytes.strip, files.values())) else ("", {})
        if files and not starting:
            notes.append(
                f"assignments/{request.name}.md has the solved notebook's text. Make sure that it has no answer."
            )
    if not groups:
        if notebook and any("BEGIN QUESTION" in cell.text for cell in notebook.cells):
            lost.append("Run `otter assign` on it first, and name the notebook that it writes into autograder/.")
        raise UsageError(" ".join([f"Found no test for okpy, otter or nbgrader with {place}.", *reader.lost, *lost]))
    groups = named(groups)

    def source(failing: Collection[tuple[str, ...]]) -> Materials:
        rest = without(groups, {test[1:] for test in failing})
        modules = [path.removesuffix(".py").replace("/", ".") for path in work]
        suite, entries = rendered(rest, modules, f"../reference/{request.name}", checksums)
        used = (path for path in ("ported.py", "ported_cells.py") if is_imported(path, code_in(suite, python)))
        helpers = {path: (CARRIED / path).read_bytes() for path in used}
        if re.search(r"\bnose\b", code_in(work | suite, python)):
            helpers |= {
                "nose/__init__.py": b"from . import tools\n",
                "nose/tools.py": (CARRIED / "nose_tools.py").read_bytes(),
            }
        found = _project(replace(request, stubs=stubs), work, suite | helpers, others, python, list(suite))
        title = {"title": config.name} if config and config.name else {}
        own: dict[str, Any] = found.keys | title | {"tests": []} | keys | entries
        left = [*reader.lost, *lost, *found.lost]
        return replace(found, files=found.files | files, keys=own, notes=[*found.notes, *notes], lost=left)

    return source


def _solution_paths(request: PortRequest, folder: Path, config: ok.OkConfig | None) -> list[str]:
    if not request.place.is_dir():
        return [request.place.name]
    paths = list(request.work or (config.src if config else ()))
    paths = paths or [file.name for suffix in ("ipynb", "py") for file in sorted(folder.glob(f"*.{suffix}"))]
    if len(books := list(filter(is_notebook, paths))) > 1 or not (books or request.work or config or len(paths) == 1):
        raise UsageError(f"After --from, name the one file that is the solution. {folder} has: {', '.join(paths)}.")
    return books or paths


def _beside(folder: Path) -> Files:
    """Where a whole course lies around the solution, only its own folder is looked at."""
    with suppress(UsageError):
        return read_folder(folder)
    files = (file for file in folder.iterdir() if file.is_file() and file.stat().st_size <= DATA_BYTES)
    return {file.name: file.read_bytes() for file in files}


def _by_default(groups: Sequence[PortedGroup], names: list[str]) -> tuple[list[PortedGroup], list[str]]:
    by_name = {group.name: group for group in groups}
    return [by_name[name] for name in names if name in by_name], [name for name in by_name if name not in names]


def _project(
    request: PortRequest, work: Files, suite: Files, others: Files, language: Language, tests: list[str]
) -> Materials:
    """Makes a project of the work and its tests.

    Of the other files, only those come along that the code leads to. Notebooks may hold answers, and never do.
    """
    folder = request.place if request.place.is_dir() else request.place.parent
    own = {PurePosixPath(path).name for path in work} - {"__init__.py"}
    others = named_data(folder, code_in(work | suite, language), language.suffixes, above=True) | others
    written = outputs(code_in(work, language), others)
    rest = {
        path: data
        for path, data in others.items()
        if path not in (*work, *suite, *written) and PurePosixPath(path).name not in own and data not in work.values()
        if not path.endswith((".ipynb", ".ok", ".zip", ".jar", ".md", gradescope.SCRIPT))
    }
    folders = {folder for path in tests for folder in PurePosixPath(path).parents}
    settings = {str(folder / name) for folder in folders for name in language.suite_runner().folder_files}
    files = work | suite | {path: data for path, data in rest.items() if path in settings}
    while True:
        code = code_in(files, language)
        quoted = " ".join(re.findall(r"""["']([^"'\n]{1,200})["']""", code))
        new = {
            path: data
            for path, data in rest.items()
            if path not in files
            and (is_used(path, code, language) or (not path.endswith(language.suffixes) and is_mentioned(path, quoted)))
        }
        if not new:
            break
        files |= new
    given = [path for path in files if path not in work and path not in tests and path not in settings]
    stubs = {path: data for path, data in request.stubs.items() if path in work or path not in files}
    source = project_source(
        request.name, request.place, folder, SortedProject(files, list(work), tests, given, stubs), language
    )
    solution = source.solution
    imports, absent = ([name for name in names if name not in TOOLS] for names in (solution.imports, solution.absent))
    return replace(source, solution=replace(solution, imports=imports, absent=absent, description=""))
