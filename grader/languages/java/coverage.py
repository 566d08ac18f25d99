"""Rewrites a file so that it reports which of its lines run. The search for a fix uses that."""

from grader.languages.common.parsing import children, field
from grader.languages.java.syntax import HOOKS, LOOPS, MEMBERS, Edits, Unit, is_statement

SEQUENCES = ("block", "constructor_body", "switch_block_statement_group")


def report_lines(edits: Edits, unit: Unit) -> None:
    for node in filter(is_statement, unit.nodes):
        holder = node.parent or node
        inner = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        last = unit.line(inner.prev_sibling or inner, last=True) if inner else unit.line(node, last=True)
        # A method's heading is reported together with its first statement.
        opens = holder.parent and holder.parent.type in MEMBERS and node == children(holder)[0]
        report = f"{HOOKS}.ran({unit.line(holder.parent if opens and holder.parent else node)}, {last}); "
        if holder.type in SEQUENCES:
            edits.before(node, report)
        elif holder.type == "if_statement" or (holder.type in LOOPS and node == field(holder, "body")):
            edits.wrap(node, "{ " + report, " }")
