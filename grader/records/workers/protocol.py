"""What is sent to a worker, and what comes back."""

import zlib
from collections.abc import Callable
from concurrent.futures import Future

import msgspec
from msgspec import Struct

from grader.intake.people import Problem
from grader.model.project import Submission
from grader.model.results import Verdict

TOO_SLOW, BAD_INPUT = "too-slow", "bad-input"


class Job(Struct, frozen=True):
    """What is the same for every submission of a run."""

    file: bytes
    """The assignment's path, as the coordinator's system spells it."""
    selector: str
    """What a student would give `-a`: never a path of the instructor's."""
    fingerprint: dict[str, str]
    require_sandbox: bool
    public_too: bool = False
    """Also give the result of the public cases alone, for a student who may not yet learn about the hidden ones."""
    moved: tuple[tuple[bytes, bytes], ...] = ()
    """On a cluster: each file's absolute path on the coordinator, and on the worker."""


class FeedbackOptions(Struct, frozen=True):
    """The feedback that a student who waits for it asks for."""

    language: str
    formats: tuple[str, ...] = ("html",)


class GradingRequest(Struct, frozen=True):
    """A submission, with more to say than "grade it"."""

    submission: Submission
    hints: bool = True
    options: FeedbackOptions | None = None
    check: bool = False
    """It is no hand-in: run the public cases alone, in the language of `options`."""
    question: str = ""
    seconds: float = 0
    """If it takes longer than this, it is given up as too slow for now. With 0, only a stuck worker is stopped."""
    classmates: tuple[Submission, ...] = ()
    """Work with full marks, from which a fix may be learnt."""
    own_input: str | None = None
    """For a check: run this call or input of the student's instead of the cases, and judge nothing."""


class Graded(Struct, frozen=True, tag=True):
    verdict: Verdict
    page: bytes
    """The student's Feedback, encoded. It is the base of `detail` and of the public result's page."""
    detail: bytes = b""
    """This is the page for staff, with the hidden cases. It is empty if it would be the same as `page`."""
    public: "Graded | None" = None
    """This is the result of the public cases alone, if the job asks for it and there are hidden cases."""
    exports: bytes = b""
    """What the request's options ask for, packed. The page is left out where it would be `page`."""

    @property
    def verdicts(self) -> tuple[Verdict, Verdict]:
        """Returns the verdict on all cases, and that on the public ones."""
        return self.verdict, (self.public or self).verdict


GradingOutcome = Graded | Problem


class Pool(Struct, frozen=True):
    submit: Callable[[GradingRequest], Future[GradingOutcome]]
    capacity: int
    """How many submissions to hand over at once: enough to feed every worker, and few enough to bound memory."""
    workers: int = 1
    """When the pool was opened."""


def unpacked(exports: bytes) -> dict[str, bytes]:
    return msgspec.msgpack.decode(zlib.decompress(exports), type=dict[str, bytes]) if exports else {}
