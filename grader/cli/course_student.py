"""grade course student"""

from argparse import ArgumentParser, Namespace

from grader.cli.course_common import add_course, opened, user
from grader.cli.output import say
from grader.errors import UsageError
from grader.i18n import _


def add_arguments(parser: ArgumentParser) -> None:
    add_course(parser)
    parser.add_argument("ids", nargs="+", metavar="ID", help="an id whose name has changed in the roster")
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--same", action="store_true", help="it is the same person, who keeps the records and links")
    who.add_argument("--new", action="store_true", help="it is another person, who starts with no records or links")


def run(options: Namespace) -> int:
    from grader.records import history, roster

    said = []
    with opened(options.course, warn=False) as term, term.store.writing() as db:
        for id_ in dict.fromkeys(map(term.directory.student, options.ids)):
            if id_ not in term.disputed:
                raise UsageError(_("The name of {id} is not in doubt, so nothing was changed.").format(id=id_))
            old, new = term.disputed[id_], term.people[id_]
            if options.new:
                message = _("The records of {name} are now under the id {id}. Their links no longer work.")
                said.append(message.format(name=old.name, id=roster.retire(db, id_, by=user())))
                if any(extension.student == id_ for extension in term.extensions):
                    message = _("{file} has rows for {id}, which now hold for {name}. Check them.")
                    said.append(message.format(file=term.course.settings.extensions, id=id_, name=new.name))
            history.record(db, user(), "name", "", id_, "" if options.new else old.name, new.name)
            roster.remember(db, {id_: new})
    for line in (*said, _("Saved.")):
        say(line)
    return 0
