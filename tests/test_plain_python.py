"""Work gets the verdict that plain `python` gives it, however it looks at itself and wherever its files are."""

import random
import subprocess
import sys
import textwrap
from importlib.util import find_spec
from pathlib import Path

import pytest
from exercises import calls, exercise
from helpers import AMPLE_SECONDS, bundled, grade_text, need
from msgspec.structs import replace

from grader import Budget, Call, Submission
from grader.model.schema import Limits

# Each piece ends by adding to `seen` something that counting steps could have changed.
PIECES = [
    "seen.append((__doc__, __name__, os.path.basename(__file__), __package__))",
    "seen.append(sorted(name for name in globals() if not name.startswith('__')))",
    "def spot(a, *b, c=1):\n    'Doc.'\n    d = 2\n    return sorted(locals()), dir()\nseen.append((spot(0), spot.__doc__))",
    "def read():\n    return 1  # one\nseen.append(inspect.getsource(read))",
    "class Kept:\n    'Doc.'\n    n: int = 1\nseen.append((inspect.getsource(Kept), sorted(vars(Kept)), Kept.__module__))",
    "async def wait():\n    'Doc.'\nseen.append((wait.__doc__, inspect.iscoroutinefunction(wait)))",
    "def walk(n):\n    'Doc.'\n    got = yield n\n    return got\n"
    "def outer():\n    yield (yield from walk(1))\n"
    "steps = outer()\nseen.append((next(steps), steps.send(5), inspect.isgeneratorfunction(walk), steps.__name__))",
    "def tough():\n    while True:\n        try:\n            yield from [1, 2]\n        except KeyError:\n            yield 'caught'\n"
    "it = tough()\nseen.append((next(it), it.throw(KeyError), next(it), it.close()))",
    "def fail():\n    return 1 / 0\ntry:\n    fail()\nexcept ZeroDivisionError as error:\n"
    "    seen.append([(os.path.basename(f.filename), f.lineno, f.name, f.line) for f in traceback.extract_tb(error.__traceback__)])",
    "@dataclasses.dataclass\nclass Point:\n    x: int\n    tags: list = dataclasses.field(default_factory=lambda: [1])\n"
    "seen.append(repr(pickle.loads(pickle.dumps(Point(1)))))",
    "class Odd:\n    def __dict__(self):\n        return 1\n    def dict(self, n):\n        return n\nseen.append(Odd().dict(Odd().__dict__()))",
    "_grade_enter = _grade_step = tuple = None\nseen.append([n for n in range(2)] + [(lambda n=3: n)()])",
    "seen.append(str(inspect.signature(lambda a, b=2: 0)))",
    "from pack.inner import up, where\nseen.append((up(), where()))",
    "import tools\nseen.append((tools.__doc__, tools.ROLE, inspect.getsource(tools.twice), tools.twice(2)))",
    "seen.append(open(os.path.join(os.path.dirname(os.path.abspath(__file__)), 'data', 'words.txt')).read())",
    "if __name__ == '__main__':\n    seen.append('run')\nelse:\n    seen.append('imported')",
    "def count():\n    global total\n    total = 0\n    for total in range(3):\n        pass\n    else:\n        total += 1\ncount()\nseen.append(total)",
    "def caller():\n    return inspect.stack()[1].function, sys._getframe().f_lineno\nseen.append(caller())",
]  # fmt: skip
HEAD = '"""The work."""\nimport dataclasses, inspect, os, pickle, sys, traceback\nseen = []\n'
TAIL = "\ndef report():\n    return repr(seen)\nif __name__ == '__main__':\n    print(report())\n"
FILES = {
    "tools.py": '"""Tools."""\nROLE = __name__\ndef twice(n):\n    return 2 * n\nif __name__ == "__main__":\n    ROLE = 0\n',
    "pack/__init__.py": "NAME = 'pack'\n",
    "pack/inner.py": "from . import NAME\nfrom .deep.leaf import where\ndef up():\n    return NAME, __package__\n",
    "pack/deep/leaf.py": "def where():\n    return __name__\n",
    "data/words.txt": "tea",
}


def session_for(source, files, name="work.py"):
    maze = bundled("maze")
    work = Submission(name, source.encode(), {path: text.encode() for path, text in files.items()})
    return maze.language.session(work, replace(maze.assignment, limits=Limits(seconds=AMPLE_SECONDS)))


def plainly(*arguments):
    done = subprocess.run([sys.executable, "-S", "-B", *arguments], capture_output=True, text=True, check=True)
    return done.stdout.rstrip("\n")


@pytest.mark.parametrize("seed", range(4))
def test_code_sees_what_it_sees_under_python(seed):
    chance = random.Random(seed)
    source = HEAD + "\n".join(chance.sample(PIECES, len(PIECES) - 3 * seed)) + TAIL
    for path, text in (FILES | {"work.py": source}).items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)
    with session_for(source, FILES) as session:
        program = session.run(Call(()), Budget(10**6, 100), traced=seed % 2 == 0)
        function = session.run(Call(("report",), loading="plain"), Budget(10**6, 100))
    assert (program.stop, program.output.rstrip("\n")) == (None, plainly("work.py"))
    assert (function.stop, function.value) == (None, plainly("-c", "import work; print(work.report())"))


START = "table, scale, log = {}, 1, []\ndef f(n):\n    log.append(n)\n    return scale * table.get(n, n) + sum([len(log) // 4])\n"
HABITS = [
    "table[2] = f(5)", "for n in range(3):\n    table[n] = f(n) + 1", "scale = 2", "print(f(1))", "log.clear()",
    "scale = f(2)", "assert f(0) >= 0", "def tune():\n    global scale\n    scale += f(1)\ntune()",
    "if __name__ == '__main__':\n    scale = 7\n    print(f(3))", "if __name__ == '__main__':\n    sum = 0",
    "if __name__ == '__main__':\n    table[2] = int(input())", "unused = [f(n) for n in range(5)]",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(25))
def test_forgiveness_never_fails_what_passes_on_a_plain_import(seed):
    source = START + "\n".join(random.Random(seed).sample(HABITS, 3)) + "\n"
    namespace = {"__name__": "work"}
    exec(source, namespace)
    task = exercise(f"def f(n):\n    return {namespace['f'](2)}", "hints: none\n" + calls("f(2)"))
    assert grade_text(source, task).score == 100, source


@pytest.mark.parametrize(
    "ending",
    [
        "if __name__ == '__main__':\n    globals()['ONE'] = 1",
        "if __name__ in ['__main__']:\n    ONE = 1",
        "if __name__ == '__main__':\n    ONE = 5\nelse:\n    ONE = 1",
        "import __main__\n__main__.ONE = 1",
    ],
)
def test_work_may_be_right_only_as_a_script_or_only_as_a_module(ending):
    task = exercise("def f(n):\n    return n + 1", "hints: none\n" + calls("f(2)"))
    assert grade_text("def f(n):\n    return n + ONE\n" + ending, task).score == 100


def test_a_reference_may_build_a_table_with_its_own_function():
    reference = "table = {}\ndef f(n):\n    return table.get(n, 0)\ntable[2] = f(0) + 1\n"
    assert grade_text("def f(n):\n    return 1", exercise(reference, calls("f(2)"))).score == 100


SIEVE = """
    sieve = [True] * 1_000_001
    for i in range(2, 1_000_001):
        for j in range(i * i, 1_000_001, i) if sieve[i] else ():
            sieve[j] = False
    def f(n):
        return sieve[n]
"""
RIGHT = "def f(n):\n    return n == 7\n"


@pytest.mark.parametrize(
    "source",
    [
        SIEVE,
        "odd = []\nfor n in range(999):\n    print('.' * 2000)\n    odd.append(n)\ndef f(n):\n    return len(odd) < 999",
        RIGHT + "if __name__ == '__main__':\n    print(sum(range(10**13)))",
        RIGHT + "def main():\n    print(sum(range(10**13)))\nif __name__ == '__main__':\n    main()",
        RIGHT + "while True:\n    total = sum(range(10**5))",
    ],
    ids=["sieve", "prints much", "slow block", "slow main", "endless and slow"],
)
def test_top_level_work_finishes_if_it_is_needed_and_costs_nothing_if_not(source):
    assert grade_text(source, exercise(RIGHT, "hints: none\n" + calls("f(999_999)"))).score == 100


def test_endless_work_on_needed_data_is_undone():
    source = "count = 0\nwhile True:\n    count += 1\ndef f(n):\n    return n + count"
    assert grade_text(source, exercise("def f(n): return n", "limits: {seconds: 1}\n" + calls("f(1)"))).score == 100


@pytest.mark.parametrize("name", ["random.py", "my work (1).v2.py", "main.py", "__main__.py", "숙제.py"])
def test_a_single_file_may_have_any_name(name):
    source = "import random\ndef f(n):\n    return random.choice([n])\n"
    assert grade_text(source, exercise("def f(n): return n", calls("f(1)")), name).score == 100


def test_a_file_named_like_a_standard_module_hides_it_only_if_the_work_imports_that():
    files = {"copy.py": "print(1 / 0)", "queue.py": "MINE = 1"}
    with session_for(
        "import dataclasses, queue\ndef f():\n    return dataclasses.copy.copy(queue.MINE)", files
    ) as session:
        assert [session.run(Call(("f",)), Budget(100, 100)).value for _ in range(2)] == [1, 1]


def test_lines_of_every_file_have_the_listings_numbers():
    files = {"a.py": "", "b.py": "\ndef g(n):\n    return 1 / n\n"}
    with session_for("from b import g\ndef f(n):\n    return g(n)\n", files) as session:
        run = session.run(Call(("f",), (0,), coverage=True), Budget(100, 100))
    assert (run.stop.line, [frame.line for frame in run.stop.frames]) == (2_000_003, [3, 2_000_003])
    assert run.trace[1].start == 2_000_002 and {3, 2_000_003} <= set(run.lines)


def test_a_syntax_error_in_an_imported_file_is_blamed_on_that_file():
    report = grade_text("from aid import f", exercise(RIGHT, calls("f(7)")), files={"aid.py": b"\ndef f(n:\n"})
    assert [(finding.code, finding.file, finding.line) for finding in report.findings] == [
        ("syntax-error", "aid.py", 2)
    ]


def test_a_variant_of_any_file_runs_in_the_same_process():
    maze, aid = bundled("maze"), "def one():\n    return 1\ndef g():\n    return one() + {}\n"
    work = Submission("work.py", b"from aid import g\ndef f():\n    return g()\n", {"aid.py": aid.format(0).encode()})
    with maze.language.session(work, maze.assignment) as session:
        for step in range(3):
            variant = work.with_file("aid.py", aid.format(step).encode("utf-8-sig"))
            assert maze.language.reload(session, variant, maze.assignment) is session
            assert session.run(Call(("f",), watch="*"), Budget(100, 100), traced=step == 2).value == 1 + step
            assert session.has_process


def test_the_files_beside_a_single_file_are_those_that_python_would_load():
    for path, text in (FILES | {"unused.py": "", "pack/unused.py": "", "late.py": ""}).items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)
    source = "import os, tools as t\nfrom pack import (\n    inner,\n)\ndef f(): import late\nimport Unused"
    found = bundled("maze").language.companions(Path("work.py"), source)
    assert set(found) == {"late.py", *FILES} - {"data/words.txt"}


@pytest.mark.parametrize(
    "source",
    [
        "def main():\n    print(2 * int(input()))\n    input('Press Enter')\nmain()",
        "n = int(input())\ninput('Press Enter to see it')\nprint(2 * n)",
        "print(2 * int(input()))\nkey = input('Press Enter')",
        "try:\n    print(2 * int(input()))\nexcept Exception:\n    print('no')\nfinally:\n    input('Press Enter')",
        "lines = 0\ntry:\n    while True:\n        input()\n        lines += 1\nexcept EOFError:\n    print(8 * lines)",
    ],
)
def test_a_pause_is_harmless_and_the_end_of_input_is_still_seen(source):
    assert grade_text(source, exercise("print(2 * int(input()))", "cases: [stdin: 4]", "program")).score == 100


@pytest.mark.parametrize("stream", ["'/dev/stdout'", "sys.stdout.fileno()"])
def test_a_program_may_open_its_own_output(stream):
    source = f"import sys\nwith open({stream}, 'w') as out:\n    print(8, file=out)"
    assert grade_text(source, exercise("print(8)", "cases: [stdin: 4]", "program")).score == 100


def run_body(body):
    with session_for("def act():\n" + textwrap.indent(body, "    "), {}) as session:
        run = session.run(Call(("act",)), Budget(10**6, 100))
    assert run.stop is None
    return run.value


@pytest.mark.parametrize(
    "generator", ["random", "random.seed() or random", "random.Random()", "random.seed(time.time()) or random"]
)
def test_the_first_generator_starts_from_seed_zero(generator):
    assert run_body(f"import random, time\nreturn ({generator}).random()") == random.Random(0).random()


def test_every_source_of_chance_repeats_and_no_two_agree():
    body = """import os, random, secrets, uuid
dice = [random.Random(), random.Random(), random.SystemRandom()]
return [die.random() for die in dice] + [os.urandom(8), secrets.token_hex(), uuid.uuid4().hex]"""
    first = run_body(body)
    assert first == run_body(body) and len(set(first)) == len(first)


def test_harmless_things_work_in_the_sandbox():
    body = """import asyncio, os, shutil, tempfile
os.makedirs('a/b')
open('a/b/note', 'w').write('kept')
shutil.copy('a/b/note', 'copy'), shutil.copytree('a', 'c'), shutil.rmtree('a')
async def both():
    return await asyncio.gather(asyncio.sleep(0.01, 1), asyncio.to_thread(int, '2'))
with tempfile.TemporaryDirectory() as folder:
    shutil.move('copy', folder)
return open('c/b/note').read(), sorted(os.listdir()), asyncio.run(both())"""
    assert run_body(body) == ("kept", ["c", "work.py"], [1, 2])


def test_databases_the_locale_and_the_home_folder_work_in_the_sandbox():
    body = """import locale, pathlib, shelve, sqlite3
shelve.open(str(pathlib.Path.home() / "kept")).close()
locale.setlocale(locale.LC_ALL, '')
with sqlite3.connect('shop.db') as database:
    database.executescript('create table prices(n); insert into prices values (3)')
return sqlite3.connect('shop.db').execute('select n from prices').fetchall()"""
    assert run_body(body) == [(3,)]


LIBRARIES = {
    "numpy": "import numpy as np\nreturn np.random.random(2), np.random.default_rng().random()",
    "PIL": "from PIL import Image\nImage.new('L', (2, 3), 7).save('a.png')\nreturn Image.open('a.png').getpixel((1, 2))",
    "matplotlib": "import matplotlib.pyplot as plt\nplt.plot([1, 2]), plt.savefig('a.png'), plt.show()\nreturn plt.gca().lines[0].get_ydata()",
    "sklearn": "from sklearn.cluster import KMeans\nreturn KMeans(2, n_init=1).fit([[0], [1], [10], [11], [5]]).cluster_centers_",
}


@pytest.mark.slow
@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_works_and_gives_the_same_answer_each_time(library):
    need(find_spec(library), f"{library} is not installed")
    source = "def f():\n" + textwrap.indent(LIBRARIES[library], "    ")
    task = exercise(source, f"imports: [{library}]\nlimits: {{seconds: {AMPLE_SECONDS}}}\n" + calls("f()"))
    assert grade_text(source, task).score == 100
