"""The files that an assignment names. Each is noted, because exports and cluster workers must carry them all."""

from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING

from grader.assignment.document import Key
from grader.errors import AssignmentError, UsageError
from grader.files import read_text
from grader.i18n import _
from grader.model.schema import Files
from grader.model.verdicts import Submission

if TYPE_CHECKING:
    from grader.assignment.recording import Recording


class AssignmentFolder:
    reference: Submission

    def __init__(self, file: Path, recording: "Recording | None") -> None:
        self._parent, self._recording = file.parent, recording
        self._place: Callable[[Key], Key] = lambda key: key
        self.named: dict[Key, Path] = {}
        """By the key that names each."""

    def within(self, place: Callable[[Key], Key]) -> "AssignmentFolder":
        """The same folder for a question. `place` says where each of its keys stands in the whole file."""
        view = copy(self)
        view._place = place
        return view

    def path(self, name: str, *key: str | int) -> Path:
        file = self._parent / name
        if self._recording:
            self._recording.require_same_file(file, name)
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
        keys = {files: key} if isinstance(files, str) else {name: (*key, n) for n, name in enumerate(files)}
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
