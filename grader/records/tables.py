"""The tables as they are now. A change here needs a revision in migrations/versions."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)


class SafeText(TypeDecorator[str]):
    """PostgreSQL refuses a NUL, and both databases refuse half of a surrogate pair."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd").encode(errors="replace").decode()


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


REVISION = "holders"
"""The newest migration. A store at this revision opens without Alembic, which is slow to load."""
FILE_VERSION = 3
"""The `user_version` of a grades.sqlite with these tables. It makes an earlier release leave the file alone."""

metadata = MetaData()

students = Table(
    "students",
    metadata,
    Column("id", SafeText, primary_key=True),
    Column("person", LargeBinary, nullable=False),
)
scales = Table(
    "scales",
    metadata,
    Column("assignment", SafeText, primary_key=True),
    Column("scale", LargeBinary, nullable=False),
)
submissions = Table(
    "submissions",
    metadata,
    Column("digest", SafeText, primary_key=True),
    Column("files", LargeBinary, nullable=False),
)
# The written answers of an attempt. They are kept apart from its code, so that they cause no grading.
documents = Table(
    "documents",
    metadata,
    Column("digest", SafeText, primary_key=True),
    Column("files", LargeBinary, nullable=False),
)
# Equal work shares a result. The verdicts come first, so that SQLite reads them without the pages.
results = Table(
    "results",
    metadata,
    Column("key", SafeText, primary_key=True),
    *_required(LargeBinary, "verdict", "public_verdict", "page", "public_page", "detail"),
)
# Times are ISO 8601 text, because a platform's time has no zone and is kept as it was stated.
attempts = Table(
    "attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    *_required(SafeText, "student", "assignment", "key", "download", "file", "note", "cause", "reason"),
    Column("time", SafeText),
    Column("late", Boolean),
    Column("upload", BigInteger, nullable=False),
    Column("state", SafeText, nullable=False, index=True),
    *_required(Boolean, "free", "void"),
    Column("submission", SafeText),
    Column("result", SafeText, index=True),
    Column("job", SafeText),  # the fingerprint of its result, as JSON
    Column("filed", SafeText),
    Column("stage", Integer, index=True),
    Column("documents", SafeText),  # empty if it has none, and null if it was filed before they were kept
    Column("team", SafeText, nullable=False, server_default=""),
    UniqueConstraint("student", "assignment", "key", name="one_attempt_per_key"),
)
marks = Table(
    "marks",
    metadata,
    Column("id", Integer, primary_key=True),
    *_required(Integer, "version", "seen"),
    *_required(SafeText, "assignment", "target", "item", "comment", "author"),
    Column("points", Double),
    Column("line", Integer),
    Column("out_of", Double),
    Column("file", SafeText),
    Column("level", SafeText),
    Column("work", SafeText, nullable=False, server_default=""),
    Column("holders", SafeText, nullable=False, server_default="[]"),
    Index("marks_by_target", "target", "assignment"),
    sqlite_autoincrement=True,  # ids are never reused, so a stale form cannot change another mark
)
# The students whom a group's mark leaves out.
mark_exceptions = Table(
    "mark_exceptions",
    metadata,
    Column("mark", Integer, primary_key=True, autoincrement=False),
    Column("student", SafeText, primary_key=True),
)
# Students' questions about their grades, and the answers.
messages = Table(
    "messages",
    metadata,
    Column("id", Integer, primary_key=True),
    *_required(SafeText, "assignment", "student", "author", "at", "text"),
    Column("from_staff", Boolean, nullable=False),
    Index("ix_messages_student", "student"),
)
# What each marks.csv or overrides.csv held when it was last read.
sheets = Table(
    "sheets",
    metadata,
    Column("assignment", SafeText, primary_key=True),
    Column("path", SafeText, primary_key=True),
    Column("marks", LargeBinary, nullable=False),
)
extensions = Table(
    "extensions",
    metadata,
    *(Column(name, SafeText, primary_key=True) for name in ("assignment", "student", "section")),
    Column("due", SafeText),
)
# The checksums of the gradebooks that we wrote, by which an edited one is known.
written = Table(
    "written", metadata, Column("path", SafeText, primary_key=True), Column("checksum", SafeText, nullable=False)
)
folders = Table(
    "folders", metadata, Column("path", SafeText, primary_key=True), Column("state", LargeBinary, nullable=False)
)
# The final scores from before each regrade that is under way.
regrades = Table(
    "regrades",
    metadata,
    Column("assignment", SafeText, primary_key=True),
    Column("scores", LargeBinary, nullable=False),
)
downloads = Table(
    "downloads", metadata, *(Column(name, SafeText, primary_key=True) for name in ("assignment", "digest"))
)
releases = Table("releases", metadata, Column("assignment", SafeText, primary_key=True))
history = Table(
    "history",
    metadata,
    Column("id", Integer, primary_key=True),
    *_required(SafeText, "at", "author", "action", "assignment", "student", "before", "after"),
    Column("revision", LargeBinary),  # of a mark
)
# Personal links and signed-in browsers. Only a token's hash is kept.
tokens = Table(
    "tokens",
    metadata,
    Column("digest", SafeText, primary_key=True),
    Column("person", SafeText, nullable=False, index=True),
    *_required(SafeText, "kind", "issued"),
)
# For an attempt that was handed in to the server: the feedback in the language and the formats that were asked for.
feedback = Table(
    "feedback",
    metadata,
    Column("attempt", Integer, primary_key=True, autoincrement=False),
    Column("result", SafeText),
    *_required(LargeBinary, "wish", "exports", "public_exports"),
)
# What someone is typing: their work on an assignment, or the fields of a form.
drafts = Table(
    "drafts",
    metadata,
    *(Column(name, SafeText, primary_key=True) for name in ("person", "topic")),
    *_required(SafeText, "version", "saved"),
    Column("texts", LargeBinary, nullable=False),
)
# The files of a draft that are not edited, such as pictures. The draft names each by its digest.
attachments = Table(
    "attachments",
    metadata,
    *(Column(name, SafeText, primary_key=True) for name in ("person", "topic", "digest")),
    Column("data", LargeBinary, nullable=False),
)
# An attempt's notebook as it was sent. Its submission has only the code.
originals = Table(
    "originals",
    metadata,
    Column("attempt", Integer, primary_key=True, autoincrement=False),
    Column("name", SafeText, nullable=False),
    Column("data", LargeBinary, nullable=False),
)
# The digests of the staff's comments that a student has had on their screen.
comments_seen = Table(
    "comments_seen",
    metadata,
    *(Column(name, SafeText, primary_key=True) for name in ("student", "assignment", "digest")),
)
# The server's own keys, such as the one that signs its cookies.
secrets = Table(
    "secrets", metadata, Column("name", SafeText, primary_key=True), Column("value", SafeText, nullable=False)
)

# LTI. A platform is one registration at an LMS, a context is a course there, and a link is an activity in it.
lti_platforms = Table(
    "lti_platforms",
    metadata,
    Column("id", SafeText, primary_key=True),
    *_required(SafeText, "issuer", "client_id", "login_url", "token_url", "keys_url"),
    *_required(SafeText, "audience", "deployments", "addresses"),
)
lti_invitations = Table(
    "lti_invitations",
    metadata,
    Column("digest", SafeText, primary_key=True),
    *_required(SafeText, "addresses", "author", "issued"),
)
lti_contexts = Table(
    "lti_contexts",
    metadata,
    Column("id", SafeText, primary_key=True),
    *_required(SafeText, "platform", "title", "members_url", "problem", "detail"),
    Column("connected", Boolean, nullable=False),
    Column("fetched", Double, nullable=False),  # when its members were last asked for, in Unix time
)
lti_accounts = Table(
    "lti_accounts",
    metadata,
    *(Column(name, SafeText, primary_key=True) for name in ("platform", "sub")),
    *_required(SafeText, "name", "number", "login", "email"),
    Column("teaches", Boolean, nullable=False),
    Column("person", SafeText),  # null until it is matched, and empty if the staff said that it is nobody here
)
lti_learners = Table(
    "lti_learners", metadata, *(Column(name, SafeText, primary_key=True) for name in ("context", "sub"))
)
lti_links = Table(
    "lti_links",
    metadata,
    Column("id", SafeText, primary_key=True),
    *_required(SafeText, "context", "title", "assignment", "lineitem"),
    Column("resource", SafeText),  # the platform's id of it, if the platform can be asked whom it is assigned to
)
lti_assigned = Table("lti_assigned", metadata, *(Column(name, SafeText, primary_key=True) for name in ("link", "sub")))
# Those whose latest launch said that they teach. Moodle's list of members calls its assistants learners.
lti_teachers = Table(
    "lti_teachers", metadata, *(Column(name, SafeText, primary_key=True) for name in ("context", "sub"))
)
# What each cell of the platform's gradebook should hold, and whether it does.
lti_scores = Table(
    "lti_scores",
    metadata,
    *(Column(name, SafeText, primary_key=True) for name in ("link", "sub")),
    Column("score", Double),  # null empties the cell
    *_required(Double, "out_of", "next_try"),
    *_required(Integer, "attempt", "announced", "tries"),  # `announced` is the newest attempt that was sent as new
    *_required(SafeText, "handed_in", "problem", "detail"),
    Column("arrived", Boolean, nullable=False, index=True),
    *(Column(name, SafeText, nullable=False, server_default="") for name in ("student", "comment")),
)
