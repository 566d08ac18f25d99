"""Makes the builds of a submission: the plain one that gives the verdict, and the watched one that explains it."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from grader import Finished, Policy, Run, Stop
from grader.languages.c import chance, names
from grader.languages.c.compiler_messages import complaints
from grader.languages.c.project import Project, Source
from grader.languages.c.toolchain import RUNTIME, USUAL_WARNINGS, compile_files, runtime_files

if TYPE_CHECKING:
    from grader.languages.c.syntax import Unit

Level = Literal["bare", "light", "watched", "sanitized"]
"""How much is added: only the driver; counts; all our checks; and the sanitizers too."""
CHECKS = "signed-integer-overflow,integer-divide-by-zero,shift,bounds,vla-bound,float-cast-overflow"
SANITIZERS = (f"-fsanitize=address,{CHECKS}", "-fsanitize-recover=all")
LINKING = ("-Wl,--wrap=main,--wrap=abort,--wrap=freopen", "grade-runtime.o")
QUICK_LINKING = "-Wl,--unresolved-symbols=ignore-in-shared-libs"
"""Or the linker reads every library that the sanitizers' own libraries need, which doubles its time."""
LENIENT = ("-w", "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types")
START_PROGRAM = "return ((int (*)(int, char **)) main)(_grade_count, _grade_arguments);"
STANDS_IN = r"\b(u?sleep|tmpfile)\s*\("
"""The functions of runtime/library.c."""
SYSTEM_INCLUDE = r"(?m)^[ \t]*#[ \t]*include[ \t]*<.*"


class BuildPlan(Struct, frozen=True):
    """All that a build depends on."""

    compiler: str
    flags: tuple[str, ...]
    project: Project
    units: tuple[Source, ...]
    driver: str = START_PROGRAM
    """Code for the end of the first unit."""


class FittedCall(Struct, frozen=True):
    """A call, fitted to the student's files. A program needs only the plan."""

    plan: BuildPlan
    numbers: Sequence[float] = ()
    """What the driver reads."""
    finish: Callable[[Run], Run] | None = None
    """Turns the runtime's raw values into the case's."""
    has_set_up: bool = False


class Build(Struct, frozen=True):
    program: bytes = b""
    stop: Stop | None = None
    warnings: tuple[Stop, ...] = ()
    level: Level = "bare"
    variant: int = 0
    """Which of the programs in it is meant."""


def _compile(plan: BuildPlan, flags: Iterable[str], texts: dict[str, str], *, with_runtime: bool) -> Finished:
    """Runs the compiler. `texts` has the files that differ from the project's."""
    files = {f"work/{source.path}": texts.get(source.path, source.text).encode() for source in plan.project.sources}
    # Makefiles name `include` with -I. In any other folder, a student's `string.h` must not hide the system's.
    folders = (
        f"-{'I' if folder.endswith('include') else 'iquote'}work/{folder}" for folder in plan.project.header_folders
    )
    arguments = [*flags, *folders, "-pipe", "-xc"]
    arguments += [*(f"work/{unit.path}" for unit in plan.units), "-xnone"]
    if plan.project.draws:
        files |= chance.sources()
        arguments += ["-include", "grade-chance.h", "grade-chance.c"]
    if any(re.search(STANDS_IN, source.text) for source in plan.project.sources):
        files["grade-library.c"] = (RUNTIME / "library.c").read_bytes()
        arguments += ["grade-library.c"]
    if "-S" not in arguments:
        arguments += [*(LINKING if with_runtime else ()), QUICK_LINKING, "-lm", "-o", "program"]
    return compile_files(plan.compiler, arguments, files | (runtime_files(plan.compiler) if with_runtime else {}))


@cache
def protections(compiler: str) -> tuple[str, ...]:
    return compile_files(compiler, ["-dumpversion"], {}).protections


@lru_cache(maxsize=16)
def as_written(plan: BuildPlan, *, links: bool) -> Build:
    """The student's own text under the author's flags. Only this build's complaints are shown."""
    flags = [*plan.flags, *(() if links else ["-S"])]
    finished = None
    if links and not Policy.can_fix_addresses():  # what an unset variable holds would change from run to run
        finished = _compile(plan, [*flags, "-ftrivial-auto-var-init=zero"], {}, with_runtime=False)
    if not finished or b"trivial-auto-var-init" in finished.errors:
        finished = _compile(plan, flags, {}, with_runtime=False)
    stop, warnings = complaints(finished, plan.project, all_warnings=plan.flags[:2] != USUAL_WARNINGS)
    return Build(finished.files.get("program", b""), stop, warnings)


@lru_cache(maxsize=32)
def with_runtime(plan: BuildPlan, level: Level) -> Build:
    """Where the compiler refuses what a level adds, less is added, so that code which compiles is graded."""
    lower: dict[Level, list[Level]] = {"sanitized": ["sanitized", "watched", "bare"], "bare": ["bare"]}
    for tried in lower.get(level, [level]):
        try:
            texts = _rewritten(plan, tried, 0)
        except RecursionError:
            continue
        texts[plan.units[0].path] += _table([0])
        finished = _compile(plan, _flags(plan, tried), texts, with_runtime=True)
        if not finished.status:
            return Build(finished.files["program"], level=tried)
    else:
        return Build(stop=complaints(finished, plan.project)[0] if tried == "bare" else Stop("syntax"))


def together(plans: Sequence[BuildPlan], level: Level) -> dict[BuildPlan, Build]:
    """Builds variants of a single file as one program, since starting the compiler costs more than compiling one."""
    texts = {}
    for number, plan in enumerate(plans):
        if len(plan.project.sources) == 1 and not _parse(plan.units[0].text).root.has_error:
            texts[number] = (
                f'#line 1 "variant{number}"\n' + _rewritten(plan, level, number, apart=True)[plan.units[0].path]
            )
    built: dict[BuildPlan, Build] = {}
    for _try in range(3):
        if not texts:
            break
        first = plans[min(texts)]
        headers = dict.fromkeys(line for text in texts.values() for line in re.findall(SYSTEM_INCLUDE, text))
        table = _table(number if number in texts else None for number in range(len(plans)))
        whole = "\n".join([*headers, *(re.sub(SYSTEM_INCLUDE, "", text) for text in texts.values()), table])
        finished = _compile(first, _flags(first, level), {first.units[0].path: whole}, with_runtime=True)
        if not finished.status:
            return built | {plans[n]: Build(finished.files["program"], level=level, variant=n) for n in texts}
        refused = set(map(int, re.findall(rb"variant(\d+):\d+:\d+: (?:error|note: in expansion)", finished.errors)))
        if not refused & set(texts) or refused >= set(texts):  # the fault may be in putting them together
            break
        built |= {plans[number]: Build(stop=Stop("syntax")) for number in refused}
        texts = {number: text for number, text in texts.items() if number not in refused}
    return built


def _parse(text: str) -> "Unit":
    from grader.languages.c.syntax import parse  # the plain build starts before the parser has loaded

    return parse(text)


def _flags(plan: BuildPlan, level: Level) -> list[str]:
    kept = ("-std", "-ansi", "-D", *(["-O"] if level == "bare" else []))
    flags = [*(flag for flag in plan.flags if flag.startswith(kept)), *LENIENT]
    flags += ["-include", "grade-hooks.h", "-U_FORTIFY_SOURCE", "-fno-stack-protector"]
    return [*flags, *{"light": ["-D_GRADE_LIGHT"], "sanitized": SANITIZERS}.get(level, ())]


def _table(variants: Iterable[int | None]) -> str:
    drivers = ", ".join("0" if number is None else f"_grade_driver{number}" for number in variants)
    return f"\nint (*const _grade_drivers[])(int, char **) = {{{drivers}}};\n"


@cache
def _runtime_words() -> set[str]:
    return set(re.findall(r"\w+", "".join(file.read_text("utf-8") for file in RUNTIME.glob("*.c"))))


def _rewritten(plan: BuildPlan, level: Level, number: int, *, apart: bool = False) -> dict[str, str]:
    """Each file with what the level adds. `apart` gives it names that no other variant has."""
    from grader.languages.c.instrument import declaring_globals, instrumented
    from grader.languages.c.uses import top_level_names, valued_calls

    used = dict.fromkeys(source for unit in plan.units for source in plan.project.included_by(unit))
    parsed = {source: _parse(source.text) for source in used}
    texts = {source.path: source.text for source in used}
    if level != "bare":
        macros = {name for source in used for name in re.findall(r"#\s*define\s+(\w+)\(", source.text)}
        valued = {name for unit in parsed.values() for name in valued_calls(unit)} if level != "light" else set()
        texts = {source.path: instrumented(unit, source.offset, macros, valued) for source, unit in parsed.items()}
    # The student's own `strlen` or `read` must not be what the runtime calls.
    own = {name for unit in parsed.values() for name in top_level_names(unit, with_types=apart)}
    renamed = sorted(own if apart else (own & _runtime_words()) - {"main"})
    opening = "".join(f"#define {name} {name}_{number}_\n" for name in renamed) + "#line 1\n"
    for source in plan.units:
        shown = declaring_globals(parsed[source]) if level in ("watched", "sanitized") else ""
        if source is plan.units[0]:
            ending = (
                f"int _grade_driver{number}(int _grade_count, char **_grade_arguments) {{ {shown}\n{plan.driver} }}"
            )
        else:
            ending = f"__attribute__((constructor)) static void _grade_globals(void) {{ {shown} }}"
        defined = [*renamed, *re.findall(r"#\s*define\s+(\w+)", names.without_comments(source.text))] if apart else []
        texts[source.path] = "\n".join([opening + texts[source.path], ending, *(f"#undef {name}" for name in defined)])
    return texts
