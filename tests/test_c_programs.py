"""Whole programs in C: verdicts, memory errors, the compiler's words, and confinement."""

import json
import sys
from pathlib import Path

import pytest
from c_helpers import compiler, doubling, graded, marked, program  # noqa: F401 - a fixture
from exercises import exercise
from helpers import ROOT, bundled, cli, codes

from grader import AssignmentError, UsageError, grade
from grader.assignment.catalogue import open_exercise
from grader.bank.more_inputs import answered
from grader.languages.c.edits import edits, mutants

READ = 'int n; scanf("%d", &n);\n'
RIGHT = READ + 'printf("%d\\n", 2 * n);'
slow = pytest.mark.slow


def test_a_prompt_is_forgiven_unless_the_program_is_piped():
    source = program('printf("Number: ");' + RIGHT)
    assert graded(source).passed and not graded(source, doubling("piped: true\n")).passed


def test_piped_input_gets_no_line_break():
    counting = program('int n = 0; while (getchar() != EOF) n++; printf("%d", n);')
    task = exercise(
        "import sys; print(len(sys.stdin.read()))", "piped: true\ncases: [{stdin: abc, stdout: 3}]", "program"
    )
    assert graded(counting, task).passed


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ('int a[3] = {0};\nprintf("%d", a[n] * 0); /* HERE */', "memory-error", "index 3 of `a`"),
        ("int *p = malloc(4); free(p);\n*p = n; /* HERE */", "memory-error", "after `free`"),
        ("int *p = NULL;\n*p = n; /* HERE */", "memory-error", "null pointer"),
        ('int m;\nsscanf("1", "%d", m); /* HERE */', "memory-error", "needs the address"),
        ('int sum;\nsum += n; /* HERE */\nputs("x");', "undefined-behaviour", "`sum`, which has no value"),
        ("int big = 2147483647;\nbig += n; /* HERE */", "undefined-behaviour", "overflows"),
        pytest.param("n = 1 / (n - 3) + n / (n - 3); /* HERE */", "undefined-behaviour", "divides by zero", marks=slow),
        pytest.param("int *p = malloc(n);\np[1] = 0; /* HERE */", "memory-error", "past the end", marks=slow),
        pytest.param("char s[8]; s[0] = 'a';\nputs(s); /* HERE */", "memory-error", "does not end with", marks=slow),
        pytest.param('char s[3];\nstrcpy(s, "abcd" + n - 3); /* HERE */', "memory-error", "past the end", marks=slow),
        pytest.param("char *s = \"abc\";\ns[0] = 'x'; /* HERE */", "memory-error", "cannot be changed", marks=slow),
        pytest.param("int *p = malloc(4); free(p);\nfree(p); /* HERE */", "memory-error", "already free", marks=slow),
        pytest.param('int a[n * 4000000]; a[0] = 1; puts(""); /* HERE */', "memory-error", "stack", marks=slow),
    ],
)
def test_a_failed_case_names_the_hazard_and_its_line(body, code, words):
    source = program(READ + body)
    finding = graded(source).findings[0]
    assert (finding.code, finding.line) == (code, marked(source)) and words in finding.message


def test_a_number_in_place_of_a_string_is_not_called_a_null_pointer():
    finding = graded(source := program(READ + 'printf("%s.", n); /* HERE */')).findings[0]
    assert finding.line == marked(source) and "where a string" in finding.message


def test_a_hazard_in_a_passed_case_is_a_remark():
    source = program(RIGHT + "\nint a[3] = {0}, b[9] = {0};\nn = a[n] + b[0]; /* HERE */")
    report = graded(source)
    assert (report.score, report.findings) == (100, ())
    assert [(remark.code, remark.line) for remark in report.remarks] == [("memory-error", marked(source))]


def test_a_scanf_that_reads_too_little_is_a_remark():
    source = program(RIGHT + '\nscanf("%d", &n); /* HERE */')
    report = graded(source)
    assert report.passed and [(it.code, it.line) for it in report.remarks] == [("input-not-read", marked(source))]


@pytest.mark.parametrize("start", ["", " = 0"])
def test_no_input_is_made_up_that_the_reference_answers_by_chance(start):
    Path("sum.c").write_text(program(f'int a, b{start};\nscanf("%d%d", &a, &b);\nprintf("%d", a + b);'))
    Path("sum.yaml").write_text("format: 1\ntitle: Sum\nkind: program\nreference: sum.c\ncases: [{stdin: 1 2}]")
    task = open_exercise("sum.yaml")
    solved = answered(task, [(task.questions[0], text) for text in ("5", "5 6")])
    assert [run.output for _case, run in solved] == ["11"]


def test_a_hidden_case_tells_of_no_hazard():
    task = exercise("print(2 * int(input()))", "cases: [{stdin: 1}, {stdin: 3, hidden: true}]", "program")
    report = graded(program(RIGHT + "\nint a[3] = {0}, b[9] = {0};\nn = a[n] + b[0];"), task)
    assert report.passed and not report.remarks


def test_garbage_is_the_same_on_every_run():
    source = program('long a[40]; for (int i = 0; i < 4; i++) printf("%ld %p\\n", a[i], (void *) a);')
    assert len({graded(source).results[0].run.output for _run in range(3)}) == 1


def test_a_failed_assertion_is_named():
    source = "#include <assert.h>\n" + program(READ + "assert(n > 5); /* HERE */")
    finding = graded(source).findings[0]
    assert finding.line == marked(source) and "n > 5" in finding.message


def test_a_stuck_loop_and_endless_recursion_are_told_apart():
    source = program(READ + "int i = 0;\nwhile (i < n) { /* HERE */\n for (int j = 0; j < 2; j++) n += 0;\n}")
    finding = graded(source).findings[0]
    assert (finding.code, finding.line) == ("infinite-loop", marked(source)) and "`i` was `0`" in finding.message
    assert codes(graded(program("f(1);", "int f(int n) { return f(n + 1) + 1; }\n"))) == ["infinite-recursion"]


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", 'for (int i = 0; i < 4000000; i++);\nprintf("Number: ");'),
        pytest.param("int f(int n) { return n ? 1 + f(n - 1) : 0; }\n", "f(50000);", marks=slow),
    ],
)
def test_a_long_run_that_ends_fails_only_where_the_author_set_a_limit(before, body):
    source = program(body + RIGHT, before)
    assert graded(source).passed
    assert not graded(source, doubling("efficient: true\n")).passed
    assert not graded(source, doubling("limits: {step_factor: 100}\n")).passed


@slow
@pytest.mark.parametrize(
    "body",
    [
        "static int a[200000000]; int *b = malloc(sizeof a); a[9] = b[9] = 1;",
        'FILE *f = fopen("in", "w"); fputs("3", f); fclose(f); freopen("in", "r", stdin);',
        'FILE *f = tmpfile(); fputs("3", f); sleep(60);',
        "long start = time(0); srand(start); while (time(0) == start);",
        "unsigned char c; short s; for (c = s = 0; c < 255; c++) s -= 11;",
    ],
)
def test_what_works_under_plain_gcc_passes_with_no_remark(body):
    report = graded(program(body + RIGHT, "#include <time.h>\n#include <unistd.h>\n"))
    assert report.passed and not report.remarks and report.results[0].run.calls


@slow
def test_wide_streams_are_not_called_a_memory_error():
    report = graded(program("printf(\"%d\", 2 * (getwchar() - '0'));", "#include <wchar.h>\n"))
    assert report.passed and not report.remarks


def test_a_stuck_loop_that_prints_is_named():
    source = program('for (int n = 1; n;) /* HERE */\nputs("again");')
    assert [(finding.code, finding.line) for finding in graded(source).findings] == [("infinite-loop", marked(source))]


@slow
def test_a_hazard_has_its_line_beside_a_macro_that_does_not_parse():
    source = program(
        "int a[3], i;\nREP(i, 4) {\na[i] = 1; /* HERE */\n}", "#define REP(i, n) for (i = 0; i < n; i++)\n"
    )
    assert graded(source).findings[0].line == marked(source)


def test_the_scanf_that_left_a_variable_without_a_value_is_named_too():
    source = program('int n; scanf(",%d", &n); /* HERE */\nprintf("%d", n * 0);')
    assert ("input-not-read", marked(source)) in [(remark.code, remark.line) for remark in graded(source).remarks]


@slow
def test_memory_is_capped_in_both_builds():
    report = graded(program("for (;;) memset(malloc(1 << 20), 1, 1 << 20);"), doubling("limits: {memory_mb: 64}\n"))
    assert codes(report) == ["memory-limit"]


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("int n = 1 /* HERE */\n\n\treturn n;", "`;`"),
        ("m = 1; /* HERE */", "Declare"),
        ("prinft(); /* HERE */", "spelling"),
        ("getch(); /* HERE */", "Windows"),
    ],
)
def test_a_compiler_error_has_its_line_and_advice(body, advice):
    finding = graded(source := program(body)).findings[0]
    assert (finding.code, finding.line) == ("syntax-error", marked(source)) and advice in finding.next_step


def test_a_useful_warning_is_a_remark_and_the_author_can_make_it_an_error():
    source = program(RIGHT + "\nint unused;\nif (n = 1) n++; /* HERE */")
    [remark] = graded(source).remarks
    assert (remark.code, remark.line) == ("compiler-warning", marked(source)) and "`==`" in remark.message
    assert codes(graded(source, doubling("compiler: {c: -ansi -pedantic -Wall -Werror}\n"))) == ["syntax-error"]


def test_a_flag_that_could_reach_outside_is_refused():
    with pytest.raises(AssignmentError, match="-Wl,-T,x"):
        graded(program(RIGHT), doubling('compiler: {c: "-Wl,-T,x"}\n'))


@pytest.mark.parametrize("how", ['#include "{}"', '__asm__(".incbin \\"{}\\"");', '__asm__(".include \\"{}\\"");'])
def test_the_compiler_cannot_read_the_instructors_files(how):
    secret = Path("secret.h").absolute()
    secret.write_text("/* canary */\n")
    report = graded(how.format(secret) + "\n" + program(RIGHT))
    assert codes(report) == ["syntax-error"] and "canary" not in report.findings[0].message


def test_a_program_cannot_read_files_or_start_processes():
    Path("secret").write_text("canary")
    body = f'if (!fopen("{Path("secret").absolute()}", "r") && fork() < 0) {{ {RIGHT} }}'
    assert graded("#include <unistd.h>\n" + program(body)).passed


@slow
def test_old_and_odd_c_is_still_watched():
    before = """
        #define EACH(i, n) for (i = 0; i < (n); i++)
        #define SET(x) x = 0
        typedef struct { int items[2]; } Pair;
        int read, index_;
        static int size(register int x) { return x < 0 ? -x : x; }
        Pair made(a) int a; { Pair p = {{a, a}}; return p; }
    """
    body = READ + "int i, j; Pair p = made(n); SET(j);\nagain: if (j++ < 2) goto again;\n"
    body += 'switch (n) { case 3: read = size(p.items[0]); default: break; }\nprintf("%d\\n", 2 * read);'
    report = graded(program(body, before).replace("int main(void)", "main()"))
    assert (report.findings, report.results[0].run.calls) == ((), 3)
    assert not [remark for remark in report.remarks if remark.code != "compiler-warning"]


def test_a_project_is_found_from_its_main_file_and_a_finding_names_the_file():
    doubling()
    Path("twice.h").write_text("int twice(int);\n")
    Path("twice.c").write_text('#include "twice.h"\nint twice(int n) {\n int *p = 0;\n return n + *p;\n}\n')
    Path("draft.c").write_text("int twice(int n) { return 0; }\nint main(void) { return 0; }\n")
    Path("main.c").write_text('#include "twice.h"\n' + program(READ + 'printf("%d", twice(n));'))
    finding = grade("main.c", next(Path().glob("*.yaml"))).findings[0]
    assert (finding.code, finding.file, finding.line) == ("memory-error", "twice.c", 4)


@slow
@slow
def test_a_given_main_has_no_steps_and_a_second_one_is_named():
    given = "#include <twice.h>\n" + program(READ + 'printf("%d", twice(n));')
    right = "int twice(int n) { return 2 * n; }\n"
    for path, text in {
        "solution/include/twice.h": "int twice(int);",
        "solution/main.c": given,
        "solution/twice.c": right,
    }.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)
    Path("t.yaml").write_text(
        "format: 1\ntitle: T\nkind: program\nreference: solution\nwork: [twice.c]\ncases: [{stdin: 3}]"
    )
    Path("twice.c").write_text(right)
    steps = json.loads(cli("trace", "twice.c", "-a", "t.yaml", "--lines", "--json").stdout)["steps"]
    assert {step["function"] for step in steps} == {"twice"}
    Path("twice.c").write_text(right + "int main(void) { return 0; }\n")
    finding = grade("twice.c", "t.yaml").findings[0]
    assert finding.line == 2 and "multiple definition of 'main'" in finding.message


def test_a_game_draws_the_references_number_and_talks_to_its_player():
    assert graded((ROOT / "tests/c_samples/game.c").read_text(), bundled("guessing-game")).passed


@slow
@pytest.mark.parametrize(
    ("body", "fixed"),
    [
        ('int n;\nscanf("%d", n);\nprintf("%d\\n", 2 * n);', '"%d", &n'),
        (
            READ
            + 'int i, sum;\nfor (i = 0; i <= n; i++)\n sum += 2;\nprintf("%d\\n", sum);'.replace("sum;", "sum = 0;"),
            "i < n",
        ),
        (READ + 'printf("%d\\n", 2 * n)', "2 * n);"),
        (READ + 'if (n) printf("Twice: %d!", 2 * n);\nelse printf("Only %d.", n);', 'else printf("%d\\n", n)'),
    ],
)
def test_a_fix_is_found_and_verified(body, fixed, search_for_fixes):
    exercise("print(2 * int(input()))", "hints: fix\ncases: [{stdin: 3}, {stdin: 5}, {stdin: 0}]", "program")
    Path("work.c").write_text(program(body))
    assert fixed in grade("work.c", next(Path().glob("*.yaml"))).findings[0].fix.source


@pytest.mark.parametrize(
    ("body", "mended"),
    [
        (READ + "if (1 < n < 4) n++;", "if (1 < n && n < 4)"),
        ('printf("%d", "yes");', 'printf("%s", "yes")'),
        ('int n; puts("A?"); scanf("%d", &n); puts("B?"); scanf("%d", &n);', 'int n; scanf("%d", &n); scanf'),
        ("for (;;) { putchar('*'); putchar('-'); }", 'printf("* "); printf("- ");'),
        ("int c = 0; c = getchar(); while (c != EOF) { putchar(c); }", "putchar(c); c = getchar(); }"),
        ("int c, n = 0; while ((c = getchar()) != EOF) { if (n > 1) n--; }", "} if (n > 1) n--;"),
    ],
)
def test_a_usual_slip_has_a_likely_edit(body, mended):
    source = program(body)
    assert any(mended in " ".join(edit.apply(source).split()) for edit in edits(source) if edit.cost <= 1.5)


def test_blanks_after_a_directive_change_no_edit():
    clean = "#include <stdio.h>\n\n#define A 1\n#define B\n#define C 2 /* c */\nint main(void) { return A + 2; }\n"
    typed = clean.replace(">\n", "> \n").replace("1\n", "1 \n").replace("B", "B ").replace("*/", "*/ ")
    assert [edit.text for edit in edits(typed)] == [edit.text for edit in edits(clean)]


def test_no_mutant_changes_only_the_exit_status():
    assert {"return 0;" in mutant or "return" not in mutant for mutant in mutants(program(RIGHT))} == {True}


def test_without_a_compiler_or_linux_the_message_says_what_to_do(monkeypatch):
    task = doubling()
    assert task.solved_cases
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(UsageError, match="apt install gcc"):
        graded(program(RIGHT), task)
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(UsageError, match="only on Linux"):
        graded(program(RIGHT), task)


def test_the_replay_shows_variables_and_arrays():
    doubling()
    Path("work.c").write_text(program(READ + 'int a[2];\na[0] = n;\nchar s[4] = "hi";\nn++;'))
    lines = cli("trace", "work.c", "-a", next(Path().glob("*.yaml")), "--input", "4", "--lines").stdout
    assert all(text in lines for text in ("n = 4", "a = [4, ?]", 's = "hi"', "n = 5"))
