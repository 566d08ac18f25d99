"""The files in a student's editor: what it opens with, and how they become a submission again.

A file that is not edited, such as a picture or the notebook that the code came from, stays on the server. Its text in
the editor is ATTACHED and its digest.
"""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from flask import abort
from msgspec.structs import replace
from werkzeug.exceptions import HTTPException

from grader.course.assessment import AssessedAttempt
from grader.course.standing import Standing
from grader.errors import UsageError
from grader.files import SOURCE_BYTES
from grader.i18n import _
from grader.model.cells import NOTEBOOK, is_notebook
from grader.plugins.language import Language
from grader.records import attempts, drafts, originals
from grader.records.drafts import SavedDraft, Texts
from grader.server.access import visitor
from grader.server.assignments import ServedAssignment
from grader.server.drafts import WORK, WORK_BYTES, size_of
from grader.server.site import site
from grader.server.uploads import UploadedWork, work_from

ATTACHED = "\0"
CODING_LINE = re.compile(r"(?:.*\n)??.*?coding[:=][ \t]*([-\w.]+)")
GIVEN_BYTES = 256 << 10
"""The page shows so much of the given files. The others can be downloaded."""


def stub_texts(served: ServedAssignment) -> dict[str, Texts]:
    """Returns the starting files in each language. One that has none starts with an empty file."""
    exercise, found = served.exercise, {}
    for language in exercise.languages:
        if any(not language.obstacle(case.call, exercise.question_of(case).assignment) for case in exercise.cases):
            found[language.name] = {exercise.stub_name(language): b""}
            with suppress(UsageError):
                found[language.name] = exercise.starting_files(language)
    return {name: _texts(served, files)[0] for name, files in found.items()}


def given_texts(served: ServedAssignment) -> Texts:
    return _texts(served, served.exercise.stubs.given, GIVEN_BYTES)[0]


def opened(served: ServedAssignment, work: UploadedWork) -> Texts:
    """Returns the work's files for the editor, and keeps those that are not edited."""
    texts, attachments = _texts(served, _files_of(work))
    if attachments:
        person, topic = visitor().id, WORK + served.id
        with site().store.writing() as db:
            draft = drafts.get(db, person, topic)
            drafts.attach(db, person, topic, attachments, keep=_digests(draft.texts).values() if draft else ())
    return texts


def files_in(served: ServedAssignment, texts: Texts) -> dict[str, bytes]:
    """Returns what each of the editor's files holds."""
    files = {path: _encoded(served, path, text) for path, text in texts.items()}
    if not (digests := _digests(texts)):
        return files
    with site().store.reading() as db:
        known = drafts.attached(db, visitor().id, WORK + served.id, digests.values())
    for language in served.exercise.languages:
        with suppress(UsageError):
            known |= _texts(served, served.exercise.starting_files(language))[1]
    for path, digest in digests.items():
        if digest not in known:
            abort(400, _("The server no longer has {file}. Upload it again, or remove it.").format(file=path[:100]))
        files[path] = known[digest]
    return files


def work_in(served: ServedAssignment, texts: Texts) -> UploadedWork:
    """The editor's files go the way of an upload. Code from a notebook is that notebook until it is changed."""
    files, kept = files_in(served, texts), without_originals(texts)
    packed = [(path, files.pop(path)) for path in texts if path not in kept]
    work = work_from(served, files.items())
    if not packed:
        return work
    sent = work_from(served, packed[-1:])
    writing = {path: data for path, data in sent.submission.documents.items() if is_notebook(path)}
    submission = replace(work.submission, documents=writing | work.submission.documents)
    is_same = _texts(served, sent.files)[0] == _texts(served, work.files)[0]
    return UploadedWork(submission, sent.original if is_same else None)


def passed_over(served: ServedAssignment, texts: Texts, work: UploadedWork) -> str:
    """Says which of the editor's source files are not graded, if any. Each looks like another answer."""
    graded = work.files.values()
    others = [
        path
        for path, text in texts.items()
        if _language_of(served, path) and text.strip() and text[0] != ATTACHED
        if _encoded(served, path, text) not in graded
    ]
    message = _("{file} is graded, not {others}. If that is wrong, put your answer in {file}.")
    return message.format(file=work.submission.name, others=", ".join(others)[:300]) if others else ""


def without_originals(texts: Texts) -> Texts:
    packed = [path for path in _digests(texts) if path.lower().endswith((NOTEBOOK, ".zip"))]
    return {path: text for path, text in texts.items() if path not in packed}


def work_of(attempt: int) -> UploadedWork | None:
    with site().store.reading() as db:
        if not (submission := attempts.submission_of(db, attempt)):
            return None
        return UploadedWork(
            replace(submission, documents=attempts.documents_of(db, attempt)), originals.of(db, attempt)
        )


def latest(standing: Standing) -> AssessedAttempt | None:
    """Returns the newest attempt that has files."""
    return next((assessed for assessed in reversed(standing.attempts) if assessed.attempt.submission), None)


def is_unsent(served: ServedAssignment, standing: Standing, draft: SavedDraft | None) -> bool:
    """Tells whether a draft holds work that is neither the stub nor the hand-in before or after it."""
    if not draft or _in_use(served, draft.texts) in stub_texts(served).values():
        return False
    return not any(gives(served, draft, work) for work in _work_around(standing, draft))


def gives(served: ServedAssignment, draft: SavedDraft, work: UploadedWork) -> bool:
    """Tells whether handing in the draft would give this work. It may have files that a hand-in leaves out."""
    texts, sent = _in_use(served, draft.texts), _texts(served, _files_of(work))[0]
    if _same_code(texts, sent):
        return True
    with suppress(HTTPException):
        return _same_code(_texts(served, _files_of(work_in(served, texts)))[0], sent)
    return False


def would_lose(served: ServedAssignment, standing: Standing, draft: SavedDraft, work: UploadedWork) -> bool:
    """Tells whether the draft's files in this work's language hold anything that is nowhere else."""
    known = [
        *stub_texts(served).values(),
        *(_texts(served, _files_of(sent))[0] for sent in (work, *_work_around(standing, draft))),
    ]
    replaced = _in_use(served, draft.texts, _language_of(served, work.submission.name))
    return not {*replaced.values()} <= {"", *(text for texts in known for text in texts.values())}


def _work_around(standing: Standing, draft: SavedDraft) -> list[UploadedWork]:
    before = [assessed for assessed in standing.attempts if not is_after(assessed, draft)]
    around = *before[-1:], *standing.attempts[len(before) :][:1]
    return [work for assessed in around if (work := work_of(assessed.attempt.id))]


def is_after(assessed: AssessedAttempt, draft: SavedDraft) -> bool:
    time = assessed.time or assessed.attempt.filed
    return bool(time and time > draft.saved)


def _same_code(one: Texts, other: Texts) -> bool:
    """A submission may have a file in another folder, and leaves out one that is empty."""
    return {*one.values(), ""} == {*other.values(), ""}


def _in_use(served: ServedAssignment, texts: Texts, chosen: Language | None = None) -> Texts:
    """A draft keeps the work in every language that was tried. That of its first source file is in use."""
    languages = {path: _language_of(served, path) for path in texts}
    chosen = chosen or next(filter(None, languages.values()), None)
    return {path: text for path, text in texts.items() if languages[path] in (None, chosen)}


def _language_of(served: ServedAssignment, path: str) -> Language | None:
    suffix = PurePosixPath(path).suffix
    return next((language for language in served.exercise.languages if suffix in language.suffixes), None)


def _files_of(work: UploadedWork) -> dict[str, bytes]:
    return work.files | dict([work.original] if work.original else [])


def _texts(
    served: ServedAssignment, files: Mapping[str, bytes], room: int = WORK_BYTES // 2
) -> tuple[Texts, dict[str, bytes]]:
    """Returns each file's text, and by digest the files that have none or find no room. Source files get room first."""
    texts, attachments = dict.fromkeys(files, ""), {}
    for path in sorted(files, key=lambda path: not _language_of(served, path)):
        data, language = files[path], _language_of(served, path)
        text = language.text(data) if language else _plain_text(path, data)
        if ATTACHED in text or size_of({path: text}) > room:
            attachments[digest := hashlib.sha256(data).hexdigest()] = data
            text = ATTACHED + digest
        texts[path], room = text, room - size_of({path: text})
    return texts, attachments


def _plain_text(path: str, data: bytes) -> str:
    """A program may rely on a data file's encoding, so one that is not UTF-8 is left as it is."""
    with suppress(UnicodeDecodeError):
        if len(data) <= SOURCE_BYTES and not path.lower().endswith((NOTEBOOK, ".pdf")):
            return data.decode()
    return ATTACHED


def _encoded(served: ServedAssignment, path: str, text: str) -> bytes:
    """Returns UTF-8, unless the file's first lines name another encoding that its language goes by."""
    named, language = CODING_LINE.match(text[:1000]), _language_of(served, path)
    with suppress(LookupError, UnicodeError):
        if named and language and language.text(data := text.encode(named[1])) == text:
            return data
    return text.encode()


def _digests(texts: Texts) -> dict[str, str]:
    return {path: text[1:65] for path, text in texts.items() if text.startswith(ATTACHED)}
