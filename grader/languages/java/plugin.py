"""Java as a language plugin. The parser is imported, and the JDK looked for, only when a Java file is graded."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from grader import (
    N_,
    Assignment,
    Call,
    Edit,
    FunctionOutline,
    Language,
    Listing,
    Notation,
    Session,
    Solution,
    Stop,
    Submission,
    SuiteRunner,
    Use,
    hookimpl,
)
from grader.languages.java.names import THROWN_FOR, class_name, members_meant, snake_case

COMMENT = r"//.*|(?s:/\*.*?(?:\*/|\Z))"
NOTHING = r'throw new [^;{}]*|return(?: +(?:null|true|false|-?[01](?:\.0)?|""))?'
PLACEHOLDER = rf"\b\w+\s*\([^(){{}};]*\)\s*\{{\s*(?:(?:{NOTHING});\s*)?\}}"


class Java(Language):
    name = "java"
    suffixes = (".java",)
    syntax = (
        r"""(?P<comment>//.*|(?s:/\*.*?\*/))|(?P<literal>'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*"|\b\d+)"""
        r"|(?P<keyword>\b(?:boolean|break|case|catch|char|class|continue|do|double|else|false|final|for|if|import|int"
        r"|long|new|null|package|private|public|return|static|switch|this|throw|true|try|void|while)\b)"
    )
    candidates = 220  # each must be compiled
    cheap_bytes = 2000
    starts, search_seconds = 7, 1.5
    notation = Notation(
        "true",
        "false",
        "null",
        double_quotes=True,
        real="double",
        void="void",
        errors=THROWN_FOR,
        top_level=N_("Static fields"),
    )
    install_note = N_("For Java, you also need a JDK, version 17 or later.")
    # Ubuntu 22.04's default JDK is 11, which is too old.
    system_packages = MappingProxyType({"openjdk-17-jdk-headless": "javac --release 17 -version"})
    environment = ("JAVA_HOME",)

    def session(self, submission: Submission, assignment: Assignment) -> Session:
        from grader.languages.java.project import Project
        from grader.languages.java.session import JavaSession

        if suite := assignment.suite():
            return self.suite_runner().session(submission, assignment, suite)
        return JavaSession(
            Project.of(self, submission, assignment), submission.files | assignment.helper_files(), assignment
        )

    def warm_up(self) -> None:
        from grader.languages.java.compiler import warm_compiler
        from grader.languages.java.jdk import find_jdk

        warm_compiler(find_jdk()).start_soon()

    def reload(self, session: Session, submission: Submission, assignment: Assignment) -> Session:
        from grader.languages.java.project import Project
        from grader.languages.java.session import JavaSession

        if isinstance(session, JavaSession):
            session.load(Project.of(self, submission, assignment))
            return session
        from grader.languages.java.suites.runner import JUnitSession

        if isinstance(session, JUnitSession) and session.group:
            session.load(submission)
            return session
        return super().reload(session, submission, assignment)

    def obstacle(self, call: Call, assignment: Assignment) -> str:
        from grader.languages.java.session import Supplied

        return Supplied(assignment).obstacle(call)

    def suite_runner(self) -> SuiteRunner:
        from grader.languages.java.suites.runner import JUnit

        return JUnit(self)

    def functions(self, source: str) -> set[str]:
        names = re.findall(r"[\w\]>]\s+(\w+)\s*\([^(){};]*\)\s*(?:\{|throws\b)", source)
        return {spelling for name in names for spelling in (name, snake_case(name))} - {"if", "for", "while", "switch"}

    def public_functions(self, source: str) -> set[str]:
        from grader.languages.java.declarations import public_methods

        return public_methods(source)

    def defines(self, source: str) -> set[str]:
        from grader.languages.java.declarations import declared_names

        return declared_names(source)

    def is_repeatable(self, code: str) -> bool:
        return not re.search(r"import|java\.|time|random", code.lower())  # the only ways to a clock or a library

    def without_placeholders(self, source: str) -> str:
        return re.sub(PLACEHOLDER, "", " ".join(re.sub(COMMENT, "", source).split()))

    def companions(self, file: Path, source: str) -> dict[str, bytes]:
        from grader.languages.java.companions import companions

        return companions(file, source, self)

    def stub_name(self, assignment_id: str) -> str:
        return class_name(assignment_id) + ".java"

    def skeleton(self, reference: str, names: Collection[str], given: Mapping[str, str]) -> str:
        from grader.languages.java.skeleton import skeleton

        return skeleton(reference, members_meant(names))

    def solution(self, reference: Submission, assignment_id: str, tests: Mapping[str, bytes]) -> Solution:
        """Describes a reference for `grade bank new`.

        Only tests or a whole program make an assignment: the cases of a method are not guessed.
        """
        code = "\n".join(self.listing(reference).files.values())
        if not tests and not re.search(r"\bvoid\s+main\s*\(", code):
            return super().solution(reference, assignment_id, tests)
        file = Path(reference.name)
        used = self.companions(file, "\n".join(map(self.text, tests.values())))
        helpers = {path: data for path, data in used.items() if path not in tests}
        return Solution(reads_input="System.in" in code, module=file.stem, test_helpers=helpers)

    def stub(self, assignment_id: str, calls: Sequence[Call]) -> str:
        from grader.languages.java.stubs import stub

        return stub(assignment_id, calls)

    def uses(self, submission: Submission, functions: Collection[str]) -> Iterable[Use]:
        from grader.languages.java.uses import reachable_uses

        return reachable_uses(self.listing(submission), functions)

    def can_recurse(self, listing: Listing) -> bool:
        from grader.languages.java.cycles import can_recurse

        return can_recurse(listing.files.values())

    def without_copies(self, source: str, given: Collection[str]) -> str:
        from grader.languages.java.given import without_copies

        return without_copies(source, given)

    def discarded_calls(self, source: str) -> Collection[tuple[int, str]]:
        from grader.languages.java.uses import discarded_calls

        return discarded_calls(source)

    def edits(self, source: str, reference: str = "") -> Iterable[Edit]:
        from grader.languages.java.edits.generation import edits

        return edits(source, reference)

    def edits_in(self, source: str, reference: str, lines: Collection[int]) -> Iterable[Edit]:
        from grader.languages.java.edits.generation import edits

        return edits(source, reference, lines)

    def outline(self, source: str) -> Sequence[FunctionOutline]:
        from grader.languages.java.edits.generation import outline

        return outline(source)

    def mutants(self, source: str) -> Iterable[str]:
        from grader.languages.java.edits.generation import mutants

        return mutants(source)

    def hint(self, stop: Stop, call: Call, line: str) -> str:
        from grader.languages.java.error_advice import hint

        return hint(stop, call, line)


@hookimpl
def grader_languages() -> list[Language]:
    return [Java()]
