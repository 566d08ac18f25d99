"""Finds the written answers among a student's files: reports, pictures, and the text of notebooks."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePosixPath

import msgspec

from grader.assignment.exercise import Exercise
from grader.assignment.notebook_text import written_part
from grader.feedback.pictures import TYPES
from grader.i18n import _
from grader.intake.files import StudentFiles
from grader.intake.layout import is_named
from grader.intake.tree import InMemory, Unusable
from grader.model.values import clipped

MARKDOWN, TEXT, PDF = (".md", ".markdown"), (".txt",), (".pdf",)
PICTURES = tuple(f".{suffix}" for suffix in TYPES)
UNSHOWN = (".doc", ".docx", ".odt", ".rtf", ".hwp", ".hwpx", ".pages", ".heic")
"""A browser cannot show these, so the marker downloads them."""
SUFFIXES = (*MARKDOWN, *PDF, *TEXT, *UNSHOWN, *PICTURES)
DOCUMENT_FILES, DOCUMENT_BYTES = 100, 32 << 20


def handed_out_names(exercise: Exercise) -> set[str]:
    """Returns the names of the files that a student has from the instructor, or that a case reads or writes."""
    paths = [*exercise.assignment.helper_files(), *exercise.task.handed_out()[1]]
    paths += [path for case in exercise.cases for path in (*case.call.files, *case.call.writes)]
    return {PurePosixPath(path).name for path in paths}


def documents_in(handed_in: StudentFiles, not_theirs: Collection[str]) -> tuple[dict[str, bytes], list[str]]:
    """Returns the written answers by path, and notes for the instructor. A text that the code names is its data."""
    code = b"\n".join(file.data for file in handed_in.sources)
    notebooks = ((path, written_part(data)) for path, data in handed_in.notebooks)
    found = [(path, InMemory(path.name, msgspec.json.encode(part))) for path, part in notebooks if part.has_writing]
    reports = [
        (path, node)
        for path, node in handed_in.data
        if path.suffix.lower() in SUFFIXES
        and path.name not in not_theirs
        and not (path.suffix.lower() in TEXT and is_named(path.name, code))
    ]
    reports.sort(key=lambda pair: (SUFFIXES.index(pair[0].suffix.lower()), len(pair[0].parts)))
    documents: dict[str, bytes] = {}
    room, left_out = DOCUMENT_BYTES, []
    for path, node in (*found, *reports):
        data = None
        with suppress(Unusable):
            data = node.read(room) if len(documents) < DOCUMENT_FILES else None
        if data is None or len(data) > room:
            left_out.append(str(path))
        elif data.strip():
            name = str(path).encode(errors="replace").decode()
            while documents.setdefault(name, data) != data:  # two uploads may have one name
                name = f"_{name}"
            room -= len(data)
    note = _("Not kept for the marker, being unreadable or past the limit of {size} MB and {count} files: {files}.")
    note = note.format(size=DOCUMENT_BYTES >> 20, count=DOCUMENT_FILES, files=clipped(", ".join(left_out), 300))
    return documents, [note] if left_out else []
