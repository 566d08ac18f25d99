"""The files that an assignment names. Each is noted, because exports and cluster workers must carry them all."""

import sys
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.assignment.cache import cached, environment
from grader.assignment.questions import RawQuestion
from grader.errors import AssignmentError, Key, UsageError
from grader.files import read_text
from grader.i18n import _
from grader.model.project import Submission
from grader.model.schema import Files
from grader.plugins.language import Language

if TYPE_CHECKING:
    from grader.assignment.recording import RecordedCase, Recording


class AssignmentFolder:
    reference: Submission
    language: Language
    private: dict[str, bytes]

    def __init__(
        self, file: Path, data: dict[str, Any], recording: "Recording | None", moved: dict[Path, Path]
    ) -> None:
        self._moved = moved
        self.file, self.directory, self.data, self.recording = file, file.parent, data, recording
        self._question = ""
        self._place: Callable[[Key], Key] = lambda key: key
        self.named: dict[Key, Path] = {}
        """Every file that was asked for, by the key that names it."""

    def within(self, question: RawQuestion) -> "AssignmentFolder":
        """A view of this folder in which keys start from a question."""
        view = copy(self)
        view._place, view._question = question.place, question.heading.name if question.heading else ""
        return view

    @property
    def recorded(self) -> "list[RecordedCase]":
        cases = self.recording.cases if self.recording else ()
        return [case for case in cases if case.question == self._question]

    def place(self, name: str) -> Path:
        """Where a file or folder that the YAML names would be."""
        return self._moved.get(Path(name), self.directory / name)

    def path(self, name: str, *key: str | int) -> Path:
        file = self.place(name)
        if self.recording:
            self.recording.require_same_file(file, name)
        try:
            if file.is_file():
                self.named[self._place(key)] = file
                return file
        except OSError:  # a name too long for the system
            pass
        problem = _("There is no file {file}. Create it, or give its path relative to this file.")
        raise AssignmentError(problem.format(file=file), *key)

    def texts(self, files: Files | str, *key: str | int) -> dict[str, str]:
        if isinstance(files, dict):
            return files
        keys = {files: key} if isinstance(files, str) else {name: (*key, index) for index, name in enumerate(files)}
        texts = {}
        for name, at in keys.items():
            file = self.path(name, *at)
            if file.name in texts:
                raise AssignmentError(_("Two files are named {name}. Rename one.").format(name=file.name), *at)
            try:
                texts[file.name] = read_text(file)
            except UsageError as error:
                raise AssignmentError(str(error), *at) from None
        return texts

    def cached(
        self, topic: str, inputs: object, work: Callable[[], bytes], keep: Callable[[bytes], bool] = bool
    ) -> bytes:
        languages = [base for base in type(self.language).__mro__ if issubclass(base, Language)]
        code = [*map(_code_of, (work, *languages)), "model", "sandbox"]
        return cached(topic, (inputs, environment(self.language.environment)), code, work, keep)


def _code_of(part: object) -> str:
    """The folder of the package that defines it, or the file of a module that is in none."""
    module = sys.modules[part.__module__]
    file = Path(str(module.__file__))
    return str(file.parent if module.__package__ else file)
