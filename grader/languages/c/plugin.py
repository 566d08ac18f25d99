"""C as a language plugin. The parser is imported, and the compiler looked for, only when a C file is graded."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Thread
from types import MappingProxyType

from grader import (
    N_,
    Assignment,
    Call,
    Edit,
    Finding,
    FunctionOutline,
    GraderError,
    Language,
    Listing,
    Notation,
    Session,
    Solution,
    Stop,
    Submission,
    Use,
    hookimpl,
)
from grader.languages.c import names

PLACEHOLDER = r'\b\w+\s*\([^(){};]*\)\s*\{\s*(?:assert\(!""\);\s*)?(?:return(?: -?[01]| NULL)?;\s*)?\}'


class C(Language):
    name = "c"
    suffixes = (".c", ".h")
    editor_mode = "c_cpp"
    syntax = (
        r"""(?P<comment>//.*|(?s:/\*.*?\*/))|(?P<literal>'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*"|\b\d+)"""
        r"|(?P<keyword>#\w+|\b(?:break|case|char|const|continue|default|do|double|else|enum|float|for|goto|if|int|long"
        r"|return|short|sizeof|static|struct|switch|typedef|unsigned|void|while)\b)"
    )
    candidates, group = 400, 24
    starts, search_seconds = 30, 4
    cheap_bytes = 1500
    is_partial = True
    notation = Notation(
        "true", "false", "NULL", double_quotes=True, real="double", void="void", top_level=N_("Globals")
    )
    install_note = N_("For C, you also need Linux or WSL, with gcc.")
    system_packages = MappingProxyType({"gcc": "gcc --version", "libc6-dev": "test -e /usr/include/stdio.h"})
    environment = ("CC",)

    def warm_up(self) -> None:
        from grader.languages.c.builds import protections
        from grader.languages.c.toolchain import find_compiler

        def try_compiler(compiler: str) -> None:
            with suppress(GraderError):  # grading meets it again
                protections(compiler)

        Thread(target=try_compiler, args=[find_compiler()]).start()

    def session(self, submission: Submission, assignment: Assignment) -> Session:
        from grader.languages.c.project import Project
        from grader.languages.c.session import CSession

        if assignment.suite():
            self.suite_runner()  # which refuses
        return CSession(
            Project.of(self, submission, assignment), assignment, submission.files | assignment.helper_files()
        )

    def reload(self, session: Session, submission: Submission, assignment: Assignment) -> Session:
        from grader.languages.c.project import Project
        from grader.languages.c.session import CSession

        assert isinstance(session, CSession)
        session.load(Project.of(self, submission, assignment))
        return session

    def prepare(self, session: Session, variants: Sequence[Submission], call: Call, assignment: Assignment) -> None:
        from grader.languages.c.project import Project
        from grader.languages.c.session import CSession

        assert isinstance(session, CSession)
        session.prepare([Project.of(self, variant, assignment) for variant in variants], call)

    def shared_session(self, submission: Submission, assignment: Assignment) -> Session:
        return self.session(submission, assignment)  # no process is kept, and a variant's build is not the plain one

    def obstacle(self, call: Call, assignment: Assignment) -> str:
        from grader.languages.c.calls import obstacle
        from grader.languages.c.session import has_c_reference

        return obstacle(call, has_c_reference(assignment))

    def functions(self, source: str) -> set[str]:
        return set(names.spellings(*names.functions(source)))

    def public_functions(self, source: str) -> set[str]:
        return names.functions(source) - {"main", *re.findall(r"\bstatic\b[^(){};=]*?(\w+)\s*\(", names.bare(source))}

    def parameters(self, source: str, wanted: Collection[str]) -> list[str]:
        from grader.languages.c.syntax import parse

        found = [function for function in parse(source).definitions if function.name in wanted]
        return [parameter.name for function in found[:1] for parameter in function.parameters]

    def is_repeatable(self, code: str) -> bool:
        return not re.search(r"time|clock|random|getpid|asm|__DATE__", code, re.IGNORECASE)

    def without_placeholders(self, source: str) -> str:
        return re.sub(PLACEHOLDER, "", " ".join(names.bare(source).split()))

    def companions(self, file: Path, source: str) -> dict[str, bytes]:
        from grader.languages.c.project import companions

        return companions(file, source, self)

    def stub(self, assignment_id: str, calls: Sequence[Call]) -> str:
        from grader.languages.c.stubs import stub

        return stub(calls)

    def skeleton(self, reference: str, wanted: Collection[str], given: Mapping[str, str]) -> str:
        from grader.languages.c.stubs import skeleton

        return skeleton(reference, wanted)

    def solution(self, reference: Submission, assignment_id: str, tests: Mapping[str, bytes]) -> Solution:
        """Describes a reference for `grade bank new`.

        Only a whole program makes an assignment: the cases of a function are not guessed.
        """
        code = names.bare("\n".join(self.listing(reference).files.values()))
        if tests or "main" not in names.functions(code):
            return super().solution(reference, assignment_id, tests)
        return Solution(reads_input=bool(names.words(code) & {"scanf", "getchar", "gets", "stdin"}))

    def uses(self, submission: Submission, functions: Collection[str]) -> Iterable[Use]:
        from grader.languages.c.uses import reachable_uses

        return reachable_uses(self.listing(submission), set(functions) - {self.TOP_LEVEL})

    def can_recurse(self, listing: Listing) -> bool:
        from grader.languages.c.uses import can_recurse

        return can_recurse(listing)

    def discarded_calls(self, source: str) -> Collection[tuple[int, str]]:
        from grader.languages.c.uses import discarded_calls

        return discarded_calls(source)

    def edits(self, source: str, reference: str = "") -> Iterable[Edit]:
        from grader.languages.c.edits import edits

        return edits(source, reference)

    def edits_in(self, source: str, reference: str, lines: Collection[int]) -> Iterable[Edit]:
        from grader.languages.c.edits import edits

        return edits(source, reference, lines)

    def outline(self, source: str) -> Sequence[FunctionOutline]:
        from grader.languages.c.edits import outline

        return outline(source)

    def mutants(self, source: str) -> Iterable[str]:
        from grader.languages.c.edits import mutants

        return mutants(source)

    def hint(self, stop: Stop, call: Call, line: str) -> str:
        from grader.languages.c.compiler_messages import advice

        return advice(stop.message) if stop.reason == "syntax" else ""

    def explain(self, notice: Stop) -> Finding:
        from grader.languages.c.hazards import explain

        return explain(notice)


@hookimpl
def grader_languages() -> list[Language]:
    return [C()]
