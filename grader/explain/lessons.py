"""For each general finding code: its title, the idea behind it, and what to do next."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from grader.i18n import N_, _
from grader.model.verdicts import Finding


class Lesson(NamedTuple):
    title: str
    idea: str
    next_step: str


Detection = tuple[Finding, int | None]
"""A finding, and the position in the trace of the first wrong step."""


def make_finding(
    code: str,
    message: str,
    line: int | None = None,
    *,
    lessons: Mapping[str, tuple[str, str, str]] | None = None,
    **fields: Any,
) -> Finding:
    """A Finding with the title, idea and next step of its code: `make_finding("missing-return", message, line=4)`.

    The code is a general one, or one of `lessons`, which are a kind's own.
    """
    title, idea, next_step = (_(text) if text else "" for text in (lessons or {}).get(code) or LESSONS[code])
    return Finding(code, message, line, title, idea, fields.pop("next_step", "") or next_step, **fields)


def with_lesson(finding: Finding, lessons: Mapping[str, tuple[str, str, str]]) -> Finding:
    """Gives a finding that has no title the lesson of its code, if there is one. Its own words are kept."""
    if finding.title or (finding.code not in lessons and finding.code not in LESSONS):
        return finding
    usual = make_finding(finding.code, "", lessons=lessons)
    idea, next_step = finding.idea or usual.idea, finding.next_step or usual.next_step
    return replace(finding, title=usual.title, idea=idea, next_step=next_step)


NO_BASE_CASE = Lesson(
    N_("No base case is reached"),
    N_("Base case: a recursive function starts with the inputs that it can answer at once."),
    N_("At which of these calls do you know the answer without another call? Test for it, and return."),
)
NO_PROGRESS = Lesson(
    N_("The argument does not move towards a base case"),
    N_("Progress: every call must move towards a base case."),
    N_("What is different in each new call, and how does that bring it nearer to a base case?"),
)
STUCK = Lesson(
    N_("The recursion gets stuck on one input"),
    NO_PROGRESS.idea,
    N_("Should this input be a base case? If not, what must change in the call so that it gets smaller?"),
)
WRONG_METHOD = Lesson(
    N_("The method itself seems to be wrong"),
    N_("The grader tried many small changes, and none makes this code right. So no line is marked."),
    N_("Solve this input on paper, and write down your steps. Does your code take the same steps?"),
)
LESSONS = {
    "encoding": Lesson(
        N_("The file is not UTF-8 text"),
        "",
        N_("In your editor, choose Save As and pick the encoding UTF-8."),
    ),
    "syntax-error": Lesson(
        N_("The file has a syntax error"),
        "",
        N_("Look at this line and the one before it: check brackets, quotes and punctuation."),
    ),
    "function-missing": Lesson(
        N_("The graded function is missing"),
        N_("The grader finds your function by its exact name."),
        N_("Define it with the name that the task gives."),
    ),
    "file-missing": Lesson(
        N_("A file is missing"),
        N_("The grader finds each file by its exact name and folder."),
        N_("Hand in all of your files together. Check how each name is spelt."),
    ),
    "tampering": Lesson(
        N_("The code interferes with the grader"),
        "",
        N_("Remove the code that changes the tests or the grader. If you have none, tell your instructor."),
    ),
    "wrong-signature": Lesson(
        N_("The function takes the wrong parameters"),
        N_("The grader calls your function exactly as the task describes."),
        N_("Keep the parameters of the starting file. If you need more, pass them to a helper function."),
    ),
    "not-implemented": Lesson(
        N_("The function is not written yet"),
        "",
        N_("Write its body. Start with the simplest input, then grade your work again."),
    ),
    "infinite-loop": Lesson(
        N_("A loop is stuck"),
        N_("Progress: each time a loop repeats, something must change that brings it nearer to its end."),
        N_("What has to become true for this loop to end, and which line makes it so?"),
    ),
    "infinite-recursion": Lesson(
        N_("The recursion never ends"),
        N_("Progress: every call must move towards a base case."),
        N_("What is different in each new call, and how does that bring it nearer to a base case?"),
    ),
    "step-limit": Lesson(
        N_("The code takes too many steps"),
        N_("Progress: code that takes this many steps may never end, or it may only be very slow."),
        N_("Trace a small input by hand. Is the same work done many times, or does a value jump over its goal?"),
    ),
    "timeout": Lesson(
        N_("Time ran out"),
        "",
        N_("Look for a long pause, a wait for something, or one very large calculation."),
    ),
    "memory-limit": Lesson(
        N_("Memory ran out"),
        "",
        N_("Does your code make a very large list or text, or add to one without end?"),
    ),
    "output-limit": Lesson(
        N_("Too much output"),
        "",
        N_("Is something printed, written or returned by a loop that does not end?"),
    ),
    "exited": Lesson(
        N_("The program ended instead of returning"),
        N_("Returning the result: each call gives its answer to the call that made it."),
        N_("Use `return` to give the answer back, in every call."),
    ),
    "exception": Lesson(
        N_("An error stopped the run"),
        "",
        N_("Read the error, then check the value of each name on this line."),
    ),
    "forbidden-action": Lesson(
        N_("The sandbox stopped an action"),
        N_("Graded code cannot open other files, use the network or start programs."),
        N_("Remove this action: everything the task needs is given to your function."),
    ),
    "not-recursive": Lesson(
        N_("The work is not done by recursion"),
        N_("Recursion: solve one step yourself, and call the function again for the smaller problem that is left."),
        N_("After one step, what is left to solve? Could a call to the same function answer that?"),
    ),
    "result-ignored": Lesson(
        N_("The answer of a recursive call is not used"),
        N_("Returning the result: each call must use the answers of its inner calls, or they are lost."),
        N_("How do you get this call's answer from the answer of the smaller call? Return that."),
    ),
    "result-not-kept": Lesson(
        N_("A result is worked out, but not kept"),
        N_("Results: working out a new value changes no variable. The value is lost unless you store it."),
        N_("Which variable should get the value from this line?"),
    ),
    "missing-return": Lesson(
        N_("A call ends without an answer"),
        N_("Returning the result: the function must return a value in every case."),
        N_("Follow the function to this line. What should it return here?"),
    ),
    "repeated-subproblem": Lesson(
        N_("The same subproblem is solved many times"),
        N_("Overlapping subproblems: when different calls solve the same problem again, the work grows very fast."),
        N_("Save each answer the first time you calculate it, and use it again later. Or pass it as an argument."),
    ),
    "wrong-base-case": Lesson(
        N_("A base case is wrong or missing"),
        N_("Base case: all other answers come from it. Its condition and its answer must both be right."),
        N_("Which inputs need no further call, and what is the answer for each? Compare that with your code."),
    ),
    "wrong-combination": Lesson(
        N_("The smaller answers are combined in the wrong way"),
        N_("Combining: each inner call answers a smaller problem. Use those answers to make this call's answer."),
        N_("By hand, how do you get the right answer from the smaller answers? Compare that with your code."),
    ),
    "wrong-subproblem": Lesson(
        N_("The recursive call gets the wrong arguments"),
        N_("Subproblem: a recursive call must get exactly the part of the problem that is left."),
        N_("After this step, what is left to solve? Compare that with the arguments of the call."),
    ),
    "missing-undo": Lesson(
        N_("A change is not undone"),
        N_("Backtracking: make a choice, try it, then undo it before you make the next choice."),
        N_("What do you change before the recursive call? Put it back after the call returns."),
    ),
    "shared-value": Lesson(
        N_("One value is shared where each needs its own"),
        N_("Sharing: storing a list or an object does not copy it, so a later change shows everywhere."),
        N_("Which list or variable is changed after it is stored or used? Make a copy, or a new one each time."),
    ),
    "field-not-set": Lesson(
        N_("A field does not get its value"),
        N_("Fields: an object remembers only what is stored in its fields. Other variables end with their method."),
        N_("Which line should store this value in the field?"),
    ),
    "missing-self": Lesson(
        N_("`self` is missing"),
        N_("Objects: a method reaches its own object, with its fields and methods, only through `self`."),
        N_("Where on this line does the code need its own object?"),
    ),
    "field-hides-method": Lesson(
        N_("A field has the name of a method"),
        N_("Objects: fields and methods share one set of names, so one name can mean only one of them."),
        N_("Give the field another name, everywhere that you use it."),
    ),
    "prints-none": Lesson(
        N_("`None` is printed"),
        N_("Printing and returning: a function that returns nothing gives `None`, and `print` shows that too."),
        N_("Does this call need a `print` around it?"),
    ),
    "error-not-raised": Lesson(
        N_("An error is made, but nothing stops"),
        N_("Errors: an exception is only an object, until your code throws or raises it."),
        N_("Which word makes an exception stop the method?"),
    ),
    "overflow": Lesson(
        N_("A number is too large for its type"),
        N_("Overflow: an `int` in Java ends near 2 billion, a `long` near 9 × 10^18, and a decimal type loses digits."),
        N_("Check the type of every variable, array and result that this number passes through."),
    ),
    "memory-error": Lesson(
        N_("The code uses memory that is not its own"),
        N_("Memory: nothing checks an index or a pointer for you. A wrong one may crash, or only seem to work."),
        N_("Check each index and pointer on this line."),
    ),
    "undefined-behaviour": Lesson(
        N_("The code does something with no defined result"),
        N_("Undefined behaviour: the result may be different on another computer, or on another day."),
        N_("Check the value of each name on this line."),
    ),
    "forbidden-call": Lesson(
        N_("The code uses something that is not allowed"),
        N_("The task is about doing this work yourself."),
        N_("Write that step with your own code."),
    ),
    "wrong-answer": Lesson(
        N_("The answer is wrong"),
        "",
        N_("Follow your code on this input. Find the first value that you did not expect."),
    ),
}
RECURSIVE_LESSONS = {
    "not-implemented": Lesson(
        LESSONS["not-implemented"].title,
        NO_BASE_CASE.idea,
        N_("Which inputs are so simple that you know the answer without another call? Write those first."),
    ),
}
"""These replace the general lessons where the task asks for recursion."""
