"""A fix in words, and as the lines that it changes."""

from grader import N_, Fix, _, line_name, ngettext
from grader.model.project import Listing, source_lines

KINDS = {
    "operator": N_("On line {line}, a sign (like + or <) or a keyword is wrong or missing."),
    "bound": N_("On line {line}, a limit or a position is a little too big or too small."),
    "constant": N_("On line {line}, a number or another value is wrong."),
    "name": N_("On line {line}, the code uses the wrong name."),
    "order": N_("On line {line}, something is in the wrong order."),
    "condition": N_("On line {line}, the condition is wrong."),
    "expression": N_("On line {line}, the code has a small mistake."),
    "type": N_("On line {line}, a value has the wrong type."),
    "widen": N_("On line {line}, a number is too large for its type."),
    "copy": N_("On line {line}, a copy is needed."),
    "return": N_("Near line {line}, a result is not kept or not returned."),
    "guard": N_("Near line {line}, a case that needs its own answer is missing."),
    "insert": N_("Near line {line}, a statement is missing."),
    "drop": N_("Line {line} does something that should not happen."),
    "move": N_("Line {line} runs at the wrong time."),
    "field": N_("Near line {line}, a field does not get its value."),
    "raise": N_("On line {line}, an error is made but not raised."),
    "self": N_("On line {line}, `self` is missing."),
    "clash": N_("On line {line}, a field needs another name."),
    "print": N_("On line {line}, something is printed that should not be."),
    "indent": N_("Line {line} is in the wrong block."),
    "syntax": N_("On line {line}, something is missing or typed wrongly."),
}


def hint(fix: Fix, question: str = "") -> str:
    """Says where to look and for what, without quoting code. A fix repairs only its own `question`."""
    edits = zip(fix.lines, fix.kinds, strict=False)
    places = [_(KINDS[kind]).format(line=line_name(line, fix.file)) for line, kind in edits]
    count = len(set(fix.lines))
    if fix.function:
        proof = ngettext(
            "A small change there makes the cases of `{function}` pass. Other functions still need work.",
            "Small changes in these places make the cases of `{function}` pass. Other functions still need work.",
            count,
        ).format(function=fix.function)
    elif fix.public_only and question:
        proof = ngettext(
            "A small change there makes this question's public cases pass. It was not checked on any other case.",
            "Small changes in these places make this question's public cases pass. "
            "They were not checked on any other case.",
            count,
        )
    elif fix.public_only:
        proof = ngettext(
            "A small change there makes the public cases pass. It was not checked on any other case.",
            "Small changes in these places make the public cases pass. They were not checked on any other case.",
            count,
        )
    elif question:
        proof = ngettext(
            "A small change there makes every case of this question pass.",
            "Small changes in these places make every case of this question pass.",
            count,
        )
    else:
        proof = ngettext(
            "A small change there makes every case pass.", "Small changes in these places make every case pass.", count
        )
    if fix.borrowed and not fix.source:
        proof += " " + _("The change itself is not shown, because it comes from a classmate's work.")
    return " ".join([*places, proof])


def changed_rows(listing: Listing, fix: Fix) -> list[tuple[str, str]]:
    """The changed lines and those beside them, each after its mark."""
    from difflib import SequenceMatcher

    old, new, rows = source_lines(listing.files[fix.file or listing.main]), source_lines(fix.source), []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(1):
        for tag, start, end, new_start, new_end in group:
            rows += [(" " if tag == "equal" else "-", line) for line in old[start:end]]
            rows += [("+", line) for line in new[new_start:new_end] if tag != "equal"]
    return rows
