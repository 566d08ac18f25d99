"""grade serve"""

import logging
import signal
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from grader.cli.course_common import DEFAULT_PORT, opened, personal_link, worker_count
from grader.cli.output import say
from grader.i18n import _
from grader.records.database import require_extra

if TYPE_CHECKING:
    from grader.server.site import Site


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("course", nargs="?", type=Path, metavar="COURSE", help="the course file")
    what.add_argument("--demo", action="store_true", help="serve a made-up course, which is gone when you stop")
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s; 0 takes any free one")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument(
        "-j", "--workers", type=worker_count, metavar="N", help="how many to grade at once (default: one for each core)"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="grade on the workers of this Dask scheduler")


def run(options: Namespace) -> int:
    require_extra("django_static_ace_builds", "flask", "flask_wtf", "pylti1p3", "waitress")
    from grader.course.term import open_term
    from grader.server import demo
    from grader.server.startup import serving

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        if options.demo:
            say(_("Making up a class and grading its work…"))
            sys.stdout.flush()
        file = options.course or demo.write_course(Path(stack.enter_context(TemporaryDirectory(prefix="grade-demo-"))))
        term = stack.enter_context(open_term(file, announce_new=False) if options.demo else opened(file))
        site, server = stack.enter_context(
            serving(term, options.host, options.port, options.workers, options.scheduler)
        )
        if options.demo:
            demo.fill(site)
            demo.wait_for_scores(site)
        say(_("Serving {title} at {url}").format(title=term.course.settings.title, url=site.url))
        if options.demo:
            say(_("As a student: {link}").format(link=_invite(site, demo.STUDENT)))
            say(_("As an assistant: {link}").format(link=_invite(site, demo.ASSISTANT)))
            say(_("As the instructor: {link}").format(link=_invite(site, demo.INSTRUCTOR)))
        if options.host not in ("127.0.0.1", "localhost", "::1") and not site.url.startswith("https:"):
            say(_("Warning: without HTTPS, others on the network can read sign-ins and work. See docs/teach/site.md."))
        say(_("Ctrl-C stops."))
        sys.stdout.flush()
        server.run()
    return 0


def _invite(site: "Site", person: str) -> str:
    from grader.records import tokens

    with site.store.writing() as db:
        return personal_link(site.url, tokens.invite(db, person, by="grade"))
