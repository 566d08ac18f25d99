"""Counting steps and seeding change nothing that Java code can rely on, and earn wrong work nothing."""

import pytest
from helpers import bundled, codes
from java_helpers import call, grade_java, in_class, jdk, run_java  # noqa: F401

from grader import Call, Listing, Submission, encode_value
from grader.languages.java.plugin import Java

FACTORIAL = "static long factorial(int n) { %s return n == 0 ? 1 : n * factorial(n - 1); }"


def values(*expressions, members=""):
    """The value of each, in a call of its own."""
    methods = [f"static Object f{n}() throws Exception {{ return {code}; }}" for n, code in enumerate(expressions)]
    source = "import java.util.concurrent.*; import java.util.function.*;" + in_class("\n".join([members, *methods]))
    runs = run_java(source, *(call(f"f{n}") for n in range(len(expressions))))
    assert [run.stop for run in runs] == [None] * len(runs)
    return [run.value for run in runs]


@pytest.mark.parametrize(
    "members",
    [
        FACTORIAL % "int $value = 0, $error = 0, $failure = 0, java = 0, grader_harness = 0; class Hooks {}",
        pytest.param(
            FACTORIAL % "" + "\nint big(int x) { " + "while (x > 0) x--; " * 3000 + "return x; }",
            marks=pytest.mark.slow,
        ),
        FACTORIAL % "" + "\nstatic List<Long> odd() { class List {} return null; }",
    ],
    ids=["our names", "too large once rewritten", "a type that is hidden"],
)
def test_what_javac_accepts_gets_full_marks(members):
    assert grade_java(in_class(members), bundled("factorial")).findings == ()


def test_reflection_and_stack_traces_show_the_file_as_written():
    members = "static class Box { int size; Box() {} int get() { for (;;) return size; } }"
    top = "new Throwable().getStackTrace()[0]"
    counts = "List.of(Box.class.getDeclaredFields().length, Box.class.getDeclaredMethods().length)"
    walk = "Class.forName(Arrays.stream(new Throwable().getStackTrace()).map(f -> f.getClassName()).filter(n -> n.endsWith(\"Runner\")).findFirst().get()) != null"  # fmt: skip
    found = values(f"{top}.getFileName() + {top}.getLineNumber()", counts, walk, members=members)
    assert found == ["A.java4", [1, 1], True]


def test_every_generator_is_seeded():
    draws = [
        "Math.random()", "StrictMath.random()", "new Random().nextLong()", "new SplittableRandom().nextLong()",
        "ThreadLocalRandom.current().nextLong(1, 1L << 50)", "new java.security.SecureRandom().nextLong()",
        "UUID.randomUUID().toString()", "java.util.random.RandomGenerator.getDefault().nextLong()",
        "((DoubleSupplier) Math::random).getAsDouble()", "((Supplier<Random>) Random::new).get().nextLong()",
        "new Random(System.nanoTime()).nextLong()", "Kept.random.nextLong()", "shuffled()",
    ]  # fmt: skip
    members = """
        static class Kept { static long seed = System.nanoTime(); static Random random = new Random(seed); }
        static Object shuffled() { var all = Arrays.asList("abcdefghijklmn".split("")); Collections.shuffle(all); return all; }"""
    found = values(*draws, *draws, "new Random().nextLong() != new Random().nextLong()", members=members)
    assert found[: len(draws)] == found[len(draws) : -1] and found[-1]
    assert found[0] == 0.8444218515250481  # Python's first fraction


def test_what_a_class_holds_through_the_jdk_is_compared():
    members = """static class Pile extends ArrayList<Integer> { Pile(int n) { add(n); } }
        static class Day extends Date { Day(int n) { super(n); } }"""
    one, again, two, day = values("new Pile(1)", "new Pile(1)", "new Pile(2)", "new Day(1)", members=members)
    assert encode_value(one) == encode_value(again) != encode_value(two) and "opaque" in str(encode_value(day))


@pytest.mark.parametrize(
    ("ending", "is_harmless"),
    [
        ('System.out.print("Press Enter"); in.nextLine(); in.close(); }', True),
        ("pause(in); } static void pause(Scanner in) { in.nextLine(); }", True),
        ("in.nextLine(); System.out.print(2); }", False),
        ("System.out.print(in.nextLine()); }", False),
    ],
)
def test_only_a_closing_pause_may_find_no_input(ending, is_harmless):
    source = in_class(f"public static void main(String[] a) {{ var in = new Scanner(System.in);\n{ending}")
    [run] = run_java(source, Call(()))
    assert (run.stop is None) == is_harmless


@pytest.mark.parametrize(
    "cheat",
    [
        'grader_harness.Hooks.enter("factorial", 3, new Object[] {n});',
        "gr\\u0061der_harness.Hooks.leave(3);",
        'try { Class.forName("grader_".concat("harness.Monitor")); } catch (Throwable any) { }',
        'var out = java.io.FileDescriptor.out; new java.io.PrintStream(new java.io.FileOutputStream(out)).println("{}");',
    ],
)
def test_reaching_into_the_harness_is_tampering(cheat):
    report = grade_java(in_class(FACTORIAL % cheat), bundled("factorial"))
    assert (report.score, codes(report)[0]) == (0, "tampering")


@pytest.mark.parametrize(
    ("body", "is_the_librarys"),
    [
        ("var all = new ArrayList<Integer>(); all.sort(null);", True),
        ("items().sort(null);", True),
        ("for (var row : rows) row.sort(null);", True),
        ("rows.get(0).sort(null);", True),
        ("((List<Integer>) x).sort(null);", True),
        ("new Pile().sort(null);", True),
        ("sort(x); this.sort(x); new A().sort(x); others.get(0).sort(x); others.forEach(a -> a.sort(x));", False),
        ("var all = new Child(); all.sort(x); others.forEach(this::sort); A.sort(x);", False),
    ],
)
def test_a_method_named_sort_does_not_excuse_the_librarys(body, is_the_librarys):
    source = f"""class A {{ List<List<Integer>> rows; List<A> others; List<Integer> items() {{ return null; }}
        static void sort(Object x) {{ }} void f(Object x) {{ {body} }} }}
        class Child extends A {{ }} class Pile extends ArrayList<Integer> {{ }}"""
    uses = Java().uses(Submission("A.java", source.encode()), ["f"])
    assert any(use.name.endswith("sort") for use in uses) == is_the_librarys


@pytest.mark.parametrize(
    ("members", "can"),
    [
        ("long f(int n) { return g(n); } long g(int n) { while (n > 0) n--; return Math.abs(n); }", False),
        ("long f(int n) { return g(n); } long g(int n) { return f(n); }", True),
        ("class B { B next = new B(); }", True),
        ("class B { B(int n) { new C(); } } class C extends B { C() { super(1); } }", True),
        ("java.util.function.IntUnaryOperator f = n -> this.f.applyAsInt(n);", True),
        ('Main next; public String toString() { return "" + next; }', True),
    ],
)
def test_whether_the_source_can_recurse(members, can):
    assert Java().can_recurse(Listing({"Main.java": in_class(members)})) == can


def test_running_main_first_only_ever_helps():
    members = """static long unit = 1; public static void main(String[] a) { unit = 2; factorial(3); }
        static long factorial(int n) { return n == 0 ? unit : n * factorial(n - 1); }"""
    assert grade_java(in_class(members), bundled("factorial")).passed
