"""Code that does not compile: the likeliest edits give the correct code back."""

import pytest
from helpers import edited

from grader.languages.java.edits import generation as java
from grader.languages.python.edits import generation as python

PYTHON = """\
def grade(marks, name):
    total = 0
    for mark in marks:  # all of them
        if mark == 0 and name != "x":
            print("none", mark)
        elif mark <= 5:
            total += marks[0]
        else:
            total += 1
    return max(total, len(marks))
"""
JAVA = """\
import java.util.*;
public class Marks {
    static int grade(int[] marks, String name) {
        int total = 0;
        List<Integer> seen = new ArrayList<>();
        for (int i = 0; i < marks.length; i++) {
            if (marks[i] == 0 && name.charAt(0) != 'x') {
                System.out.println("none");
            } else if (marks[i] <= 5) {
                total += Math.max(marks[i], 1);
            }
        }
        return total;
    }
}
"""


def likeliest(language, source):
    edits = sorted(language.edits(source), key=lambda edit: edit.cost)
    return [edit.apply(source) for edit in edits[:4]]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("name):", "name)"), ("marks:", "marks"), ("else:", "else"), ("marks:", "marks;"), ("mark)", "mark"),
        ("marks))", "marks)"), ("marks))", "marks)))"), ("marks[0]", "marks[0"), ("marks[0]", "marks[0)"),
        ('"x":', '"x:'), ('"none",', '"none,'), ('"none"', "“none”"), ('"none",', '"none"'), ("== 0", "= 0"),
        ("elif", "else if"), ("elif", "else"), ("<=", "=<"), (" and ", " && "), ("total += 1", "total++"),
        ("return", "retrun"), ("def", "Def"), ("for", "fro"), ('print("none", mark)', 'print "none", mark'),
        ("    total = 0", "total = 0"), ("    for", "     for"), ("            print", "        print"),
        ("        elif", "            elif"), ("    return", "return"), ("    return", "   return"),
        ("    total = 0\n    for", "    total = 0\n\tfor"),
    ],
)  # fmt: skip
def test_a_typo_in_python(right, wrong):
    assert PYTHON in likeliest(python, edited(PYTHON, right, wrong))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("total = 0;", "total = 0"), ("return total;", "return total"), ('"none");', '"none")'), ('"none"', '"none'),
        ("1);", "1;"), ("5) {", "5 {"), ("5) {", "5)"), ("1);\n            }\n", "1);\n"), ("    }\n}\n", "    }\n"),
        ("else if", "elif"), ("&&", "and"), ("<= 5", "=< 5"), ("0; i <", "0, i <"), ("== 0", "= 0"), ("for", "fro"),
        ("return", "retrun"), ("String", "string"), ("System", "system"), ("println", "printLn"), ("static", "statc"),
        ("marks.length", "marks.length()"), ("name.charAt(0)", "name[0]"), ("'x'", '"x"'), ("total +=", "totl +="),
        ("import java.util.*;\n", ""), ("int i = 0", "i = 0"), ("(marks[i] <= 5)", "marks[i] <= 5"),
    ],
)  # fmt: skip
def test_a_typo_in_java(right, wrong):
    assert JAVA in likeliest(java, edited(JAVA, right, wrong))
