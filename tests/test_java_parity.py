"""On suites made at random, each test ends as it does under plain JUnit."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest
from classes import write_class
from helpers import need
from java_helpers import JUNIT4, JUNIT5, jdk  # noqa: F401

SOLUTION = {
    "hw/Tally.java": """package hw;
        public class Tally {
            private int total;
            public int add(int n) { for (int i = 0; i < n; i++) total += 1; return total; }
        }""",
    "hw/Signs.java": """package hw;
        public class Signs { public static int size(int n) { return n < 0 ? 0 - n : n; } }""",
}
CHECKS = (
    "assertEquals({n}, new Tally().add({n}));",
    "assert Signs.size(-{n}) == {n};",
    "assertEquals(expected += {n}, shared.add({n}));",
    "assumeTrue(Signs.size({n}) == {n}); assertEquals(0, new Tally().add(0));",
)
STATE = "static Tally shared = new Tally(); static int expected;"


def junit4(check):
    rows = '@Parameterized.Parameters(name = "row") public static Object[] rows() { return new Object[] {1, 1, 2}; }'
    head = """package hw; import org.junit.*; import org.junit.runners.*;
        import static org.junit.Assert.*; import static org.junit.Assume.*;"""
    methods = " ".join(f"@Test(timeout = 9000) public void t{n}() {{ {check()} }}" for n in range(5))
    return {
        "hw/PlainTest.java": f"{head} public class PlainTest {{ {STATE} {methods} }}",
        "hw/RowsTest.java": f"""{head} @org.junit.runner.RunWith(Parameterized.class)
            public class RowsTest {{ {STATE} {rows} @Parameterized.Parameter public int n;
                @Test public void row() {{ {check("n")} }} }}""",
    }


def junit5(check):
    methods = " ".join(f"@Test void t{n}() {{ {check()} }}" for n in range(4))
    return {
        "hw/AllTest.java": f"""package hw; import org.junit.jupiter.api.*; import org.junit.jupiter.params.*;
            import static org.junit.jupiter.api.Assertions.*; import static org.junit.jupiter.api.Assumptions.*;
            class AllTest {{ {STATE} {methods}
                @ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {{1, 1, 2}})
                void row(int n) {{ {check("n")} }}
                @RepeatedTest(2) void again() {{ {check()} }}
                @TestFactory java.util.stream.Stream<DynamicTest> made() {{
                    return java.util.stream.Stream.of(0, 3).map(n -> DynamicTest.dynamicTest("x", () -> {{ {check("n")} }}));
                }}
                @Nested class Inner {{ @BeforeEach void before() {{ {check()} }} @Test void t() {{ {check()} }} }}
                static class Apart {{ {STATE} @Test void t() {{ {check()} }} }}
            }}"""
    }


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
def test_outcomes_are_plain_junits(seed, monkeypatch):
    make, jar = [(junit4, JUNIT4), (junit5, JUNIT5)][seed % 2]
    need(Path(jar).exists(), "Debian's junit4 and junit5 are not installed")
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    import parity

    chance = random.Random(seed)
    write_class(make(lambda n="": chance.choice(CHECKS).format(n=n or chance.randrange(4))), f"{seed}/tests")
    write_class(SOLUTION, f"{seed}/solution")
    keys = {"format": 1, "kind": "tests", "title": "T", "hints": "none", "reference": "solution", "tests": ["tests"]}
    Path(f"{seed}/parity.yaml").write_text(json.dumps(keys | {"classpath": [jar]}))
    totals = Counter()
    assert list(parity.compare(Path(str(seed)).absolute(), 3 if seed else 1, totals)) == []
    assert totals["programs"] >= 2 and totals["outcomes"] >= 16
