"""Edits of a Java file: for each usual mistake, one of them gives the correct code back."""

import re

import pytest
from helpers import bundled, edited
from java_helpers import call, in_class, jdk  # noqa: F401

from grader import Budget, Submission
from grader.explain.variants import Variants
from grader.languages.java.edits.generation import edits, mutants

CORRECT = in_class("""\
    // 순열
    static long[] memo = new long[50];
    static long ways(int n) {
        if (n < 0) return 0;
        if (n == 0) return 1;
        if (memo[n] == 0) memo[n] = ways(n - 1) + ways(n - 2);
        return memo[n];
    }
    static void orders(List<List<Integer>> all, List<Integer> path, boolean[] used) {
        if (path.size() == used.length) {
            all.add(new ArrayList<>(path));
            return;
        }
        for (int i = 0; i < used.length; i++) {
            if (used[i]) continue;
            used[i] = true;
            path.add(i);
            orders(all, path, used);
            path.remove(path.size() - 1);
            used[i] = false;
        }
    }
    static int find(String[] words, String word, int low, int high) {
        if (low > high) return -1;
        if (words[low].equals(word)) return low;
        return find(words, word, low + 1, high);
    }""")


@pytest.mark.parametrize(
    ("right", "wrong", "line", "kind", "part"),
    [
        ("n < 0", "n <= 0", 6, "bound", "base-case"),
        ("        if (n < 0) return 0;\n", "", 6, "guard", "base-case"),
        ("ways(n - 2)", "ways(n - 3)", 8, "constant", "subproblem"),
        (") + ways", ") * ways", 8, "operator", "combination"),
        ("long[] memo = new long[50];\n    static long", "int[] memo = new int[50];\n    static int", 5, "widen", ""),
        ("new ArrayList<>(path)", "path", 13, "copy", "base-case"),
        ("            path.remove(path.size() - 1);\n", "", 21, "insert", "undo"),
        ("words[low].equals(word)", "words[low] == word", 27, "operator", "base-case"),
        ("low + 1, high", "low++, high", 28, "operator", "subproblem"),
        ("low + 1, high", "high, low + 1", 28, "order", "subproblem"),
        ("return find(words, word, low + 1, high);", "find(words, word, low + 1, high);\nreturn -1;", 28, "return", "combination"),
        ("used[i]) continue;\n            used[i] = true;", "used[i]) continue;\nused[0] = false;\nused[i] = true;", 18, "drop", ""),
        ("if (used[i]) continue;\n            used[i] = true;", "used[i] = true;\nif (used[i]) continue;", 17, "move", ""),
    ],
)  # fmt: skip
def test_an_edit_takes_the_mistake_back(right, wrong, line, kind, part):
    source = edited(CORRECT, right, wrong)
    found = [edit for edit in edits(source) if edit.apply(source).split() == CORRECT.split()]
    assert (line, kind, part) in [(edit.line, edit.kind, edit.part) for edit in found]


def test_variants_share_a_jvm_and_say_which_lines_ran():
    maze, budget = bundled("maze"), Budget(1000, 100)
    source = in_class("static long f(int n) {\nif (n > 0)\nreturn 0;\nelse return ProcessHandle.current().pid(); }")
    sources = [source, source.replace("n > 0", "n >"), source.replace("n > 0", "n > 1")]
    with Variants(maze.registry.languages["java"], Submission("A.java", b""), maze.assignment) as variants:
        first, broken, last = (
            variants.run(Submission("A.java", each.encode()), call("f", 0, coverage=True), budget) for each in sources
        )
    assert (first.lines, broken.stop.reason) == ((3, 4, 6), "syntax")
    assert first.value == last.value > 0


def test_mutants_leave_the_trial_code_in_main_alone():
    source = in_class("static int f(int n) { return n < 2 ? 1 : n * f(n - 1); }\nvoid main() { f(5); }")
    changed = [re.search(r"return (.*?); ", each)[1] for each in mutants(source)]
    assert {"n <= 2 ? 1 : n * f(n - 1)", "n < 2 ? 0 : n * f(n - 1)", "n < 2 ? 1 : n + f(n - 1)"} < set(changed)
    assert all("f(5);" in each for each in mutants(source))
