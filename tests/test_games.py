"""Random numbers that do not depend on how they are drawn, and a player that answers a program as it runs."""

import json
import random
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT, bundled, codes, edited, grade_text, need

from grader import AssignmentError, Budget, Call, Submission
from grader.assignment import recording
from grader.assignment.exercise import Exercise
from grader.bank.handout.files import write
from grader.bank.handout.students import student_copy
from grader.grading.redaction import redact

GAME = (ROOT / "reference/guessing-game.py").read_text()
JAVA = """import java.util.*;
class Main { public static void main(String[] args) throws Exception { %s } }"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program(reference, keys, **files):
    for name, text in {"ref": reference, **files}.items():
        Path(f"{name}.py").write_text(text)
    Path("a.yaml").write_text(f"format: 1\ntitle: T\nkind: program\nreference: ref.py\n{keys}")
    return Exercise(Path("a.yaml").absolute())


def printed(name, source, **call):
    if name.endswith(".java"):
        need(shutil.which("javac"), "Java needs a JDK")
    with bundled("hanoi").session(Submission(name, source.encode())) as session:
        run = session.run(Call((), **call), Budget(100_000, 100))
    assert not run.stop
    return run.output.split()


def test_draws_from_equal_ranges_are_equal_in_both_languages():
    python = [
        "randint(1, 100)", "randrange(100) + 1", "choice(range(1, 101))", "int(random() * 100) + 1",
        "Random().randint(1, 100)", "sample(range(1, 101), 1)[0]", "choices(range(1, 101))[0]",
        "secrets.randbelow(100) + 1", "Random(time.time()).randrange(1, 101)",
        "Random(datetime.datetime.now().microsecond).randint(1, 100)", "seed(os.urandom(8)) or randint(1, 100)",
    ] * 36  # fmt: skip
    java = [
        "new Random().nextInt(100) + 1", "(int) (Math.random() * 100) + 1", "new Random().nextInt(1, 101)",
        "java.util.concurrent.ThreadLocalRandom.current().nextInt(1, 101)",
        "new java.security.SecureRandom().nextInt(100) + 1", "new Random(System.nanoTime()).nextInt(100) + 1",
        "Math.abs(new Random().nextInt()) % 100 + 1", "Math.abs(new Random().nextInt() % 100) + 1",
        "new Random(new Date().getTime()).nextInt(100) + 1", "java.security.SecureRandom.getInstanceStrong().nextInt(100) + 1",
        "(int) Math.ceil(Math.random() * 100)",
    ]  # fmt: skip
    stream = random.Random(0)
    wanted = ["42", *(str(int(stream.random() * 100) + 1) for _draw in python[1:])]
    source = f"import datetime, os, secrets, time\nfrom random import *\nprint({', '.join(python)})"
    assert printed("a.py", source, draws=(0.415,)) == wanted
    body = "".join(f"System.out.println({draw});" for draw in java)
    assert printed("Main.java", JAVA % f"for (int i = 0; i < 36; i++) {{ {body} }}", draws=(0.415,)) == wanted


@pytest.mark.skipif(sys.platform != "linux", reason="C is graded on Linux only")
def test_they_are_equal_in_c_too_and_a_remainder_of_a_number_that_is_shown_stays_true():
    need(shutil.which("gcc") or shutil.which("clang"), "no C compiler is installed")
    source = """#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#define BELOW(n) (rand() % (n))
#define SHOW(n) printf("%d ", (int) (n))
int main(void) {
    int a, b, c, d;
    srand(time(NULL) ^ getpid());
    SHOW(BELOW(100)); a = random() % 100; SHOW(a); a = abs(rand()) % 100; SHOW(a);
    a = rand(); b = rand(); c = rand();
    a = a % 100; b %= 100; SHOW(a); SHOW(b); c = c % 100; SHOW(c);
    d = rand(); a = d % 100; SHOW(a);
    d = rand(); a = d % 10; SHOW(a == d - d / 10 * 10);
    srand(1); SHOW(rand());
}"""
    assert printed("a.c", source, draws=(0.415,) * 8) == ["41"] * 7 + ["1", "1804289383"]


def test_java_without_the_stream_gives_the_numbers_that_student_copies_have_recorded():
    body = 'System.out.println(Math.random() + " " + new Random().nextInt(1000));'
    assert printed("Main.java", JAVA % body, draws=None) == ["0.730967787376657", "515"]


def test_a_seed_that_the_program_sets_is_honoured():
    source = "import random\nrandom.seed(7)\nprint(random.randint(1, 100), random.Random(0).randint(1, 100))"
    assert printed("a.py", source) == [str(random.Random(seed).randint(1, 100)) for seed in (7, 0)]
    body = 'Random r = new Random(); r.setSeed(42); System.out.println(r.nextInt(100) + " " + new Random(42).nextInt(100));'
    assert printed("Main.java", JAVA % body) == ["30", "30"]


def test_a_saved_state_repeats_the_numbers():
    source = "from random import *\ns = getstate()\na = randint(1, 999)\nsetstate(s)\nprint(a == randint(1, 999))"
    assert printed("a.py", source) == ["True"]


@pytest.mark.parametrize("case", ['{stdin: "7\\n50", stdout: "Too low\\nCorrect! Guesses: 2"}', '{stdin: "7\\n50"}'])
def test_a_case_that_is_written_for_pythons_own_numbers_keeps_them_for_every_way_of_drawing(case):
    exercise = program(GAME, f"cases: [{case}]")
    write(student_copy(exercise), Path("copy"))
    for each in (exercise, Exercise(Path("copy/a.yaml"))):
        assert grade_text(GAME, each).passed
        assert grade_text(edited(GAME, "randint(1, 100)", "random() * 100 // 1 + 1"), each).passed
        assert not grade_text(edited(GAME, "1, 100", "1, 10"), each).passed


def test_a_copy_from_before_the_stream_keeps_its_numbers():
    source = "import random\nprint(random.randint(1, 100))"
    write(student_copy(program(source, "cases: [{}]")), Path("copy"))
    file = Path("copy/a.expected.json")
    data = json.loads(file.read_text()) | {"fingerprint": ""}
    del data["shares_draws"], data["cases"][0]["run"]["draws"]
    data["cases"][0]["run"]["output"] = "50\n"
    file.write_text(json.dumps(data | {"fingerprint": recording._fingerprint(data)}))
    assert grade_text(source, Exercise(Path("copy/a.yaml"))).passed


def test_the_dialogue_is_shown_with_the_input_in_place_and_no_hidden_one_is():
    exercise = bundled("guessing-game")
    report = redact(grade_text(edited(GAME, "count = 0", "count = 1"), exercise))
    page = exercise.export("html", report)
    assert "│ Your guess: 50\n│ Too low\n│ Your guess: 75\n" in page
    assert "guess: 36" not in page and "guess: 36" not in exercise.export("json", report)


@pytest.mark.parametrize("asking", ['print("Guess a number.") or input()', 'input("Was it too low? Guess: ")'])
def test_any_prompt_will_do(asking):
    assert grade_text(edited(GAME, 'input("Your guess: ")', asking), bundled("guessing-game")).passed


def test_a_read_after_the_player_has_stopped_is_not_blamed():
    [finding] = grade_text(edited(GAME, '"Too low"', '"Too high"'), bundled("guessing-game")).findings
    assert (finding.code, finding.line) == ("wrong-answer", None)
    assert "should be `Too·low`" in finding.message


def test_accept_judges_the_whole_dialogue_and_a_player_starts_afresh():
    exercise = program(
        "print('Hi', input('Name? '), input())",
        "accept: judge.py:judge\ncases: [{player: play.py:play}, {player: play.py:play}]",
        play="names = ['Bo', 'Al']\ndef play(printed): return names.pop() if names and 'Name?' in printed else None",
        judge="def judge(args, got, _): return args == ('Al\\nBo\\n',) and got == 'Name? Al\\nBo\\nHi Al Bo'",
    )
    assert grade_text("import sys\nprint('Name? ', end='')\nprint('Hi', *sys.stdin.read().split())", exercise).passed
    assert not grade_text("input('Who? ')", exercise).passed


def test_a_hint_in_a_prompt_counts_through_what_is_typed():
    source = "n = input('Start: ')\ninput('Up: ' if n == '1' else 'Down: ')\nprint('Done')"
    play = "def play(printed): return '2' if 'Up' in printed else '0' if 'Down' in printed else '1'"
    exercise = program(source, "cases: [{player: play.py:play}]", play=play)
    assert grade_text("input('Press Enter')\n" + source, exercise).passed
    assert "should have been `'2'`" in grade_text(edited(source, "==", "!="), exercise).findings[0].message


def test_a_player_that_breaks_fails_the_case_and_tells_only_staff():
    play = "def play(printed): return int(printed.split()[0]) + 1"
    exercise = program("print(1)\nprint(input())", "cases: [{player: play.py:play}]", play=play)
    report = grade_text("print('one')\nprint(input())", exercise)
    assert codes(report) == ["wrong-answer"] and "ValueError" in report.notes[0]
    assert "ValueError" not in exercise.export("html", redact(report))
    with pytest.raises(AssignmentError, match="IndexError"):
        _runs = program("input()", "cases: [{player: play.py:play}]").expected


def test_an_endless_dialogue_ends():
    exercise = program("print(input())", "cases: [{player: play.py:play}]", play="def play(printed): return 'a'")
    report = grade_text("while True: print(input())", exercise)
    assert not report.passed and report.results[0].run.typed == "a\n" * 500


def test_a_case_has_stdin_or_a_player():
    with pytest.raises(AssignmentError, match="Keep one"):
        program("", "cases: [{player: play.py:play, stdin: 1}]", play="def play(printed): pass")
