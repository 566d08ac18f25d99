package grader_suites;

import grader_harness.Driver;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs each class with the runner that it asks for. A test's id is its display name, numbered if rows share one. */
public final class JUnit4 implements Driver {
    @Override
    public List<Test> list(List<Class<?>> types, Listener listener) {
        Map<String, Test> tests = new LinkedHashMap<>();
        for (Class<?> type : types) {
            if (!hasTests(type)) continue;
            // A class that a suite names is listed once, although it is also given on its own.
            numbered(Request.aClass(type).getRunner()).forEach((id, test) -> {
                String[] parts = test.getMethodName().split("(?=\\[)", 2);
                Class<?> owner = types.stream().filter(each -> each.getName().equals(test.getClassName()))
                        .findFirst().orElse(type);
                tests.putIfAbsent(id, new Test(id, type, owner, parts[0], parts.length > 1 ? parts[1] : ""));
            });
        }
        return new ArrayList<>(tests.values());
    }

    private static boolean hasTests(Class<?> type) {
        int modifiers = type.getModifiers();
        if (type.isMemberClass() && !(Modifier.isPublic(modifiers) && Modifier.isStatic(modifiers))) return false;
        if (type.getDeclaredAnnotation(RunWith.class) != null && !Modifier.isAbstract(modifiers)) return true;
        return !Modifier.isAbstract(modifiers) && (junit.framework.TestCase.class.isAssignableFrom(type)
                || Arrays.stream(type.getMethods()).anyMatch(each -> each.isAnnotationPresent(org.junit.Test.class)));
    }

    private static Map<String, Description> numbered(Runner runner) {
        Map<String, Description> tests = new LinkedHashMap<>();
        Map<String, Integer> seen = new HashMap<>();
        for (Description test : leaves(runner.getDescription())) {
            int count = seen.merge(test.getDisplayName(), 1, Integer::sum);
            tests.put(test.getDisplayName() + (count == 1 ? "" : " #" + count), test);
        }
        return tests;
    }

    private static List<Description> leaves(Description node) {
        List<Description> leaves = new ArrayList<>();
        if (node.isTest() && node.getMethodName() != null) leaves.add(node);
        for (Description child : node.getChildren()) leaves.addAll(leaves(child));
        return leaves;
    }

    @Override
    public void run(Map<String, Class<?>> plan, Listener listener) {
        for (Class<?> type : new LinkedHashSet<>(plan.values())) {
            Set<String> planned = new LinkedHashSet<>(plan.keySet());
            planned.removeIf(id -> plan.get(id) != type);
            listener.starting();
            new ClassRun(Request.aClass(type).getRunner(), planned, listener).run();
        }
    }

    private static final class ClassRun extends RunListener {
        private final Runner runner;
        private final Listener listener;
        private final Set<String> planned, begun = new HashSet<>();
        private final Map<String, Description> tests;
        /** Rows that share a name are equal, so only identity tells them apart. */
        private final Map<Description, String> ids = new IdentityHashMap<>();
        private String running;
        private boolean skipped;
        private Throwable error;

        ClassRun(Runner runner, Set<String> planned, Listener listener) {
            this.runner = runner;
            this.planned = planned;
            this.listener = listener;
            tests = numbered(runner);
            tests.forEach((id, test) -> ids.put(test, id));
        }

        void run() {
            try {
                new Filter() {
                    @Override
                    public boolean shouldRun(Description node) {
                        return !plannedIn(node).isEmpty() || leaves(node).stream().anyMatch(ClassRun::isBroken);
                    }

                    @Override
                    public String describe() {
                        return "the planned tests";
                    }
                }.apply(runner);
                JUnitCore core = new JUnitCore();
                core.addListener(this);
                core.run(runner);
            } catch (NoTestsRemainException none) {
                // They are reported as missing.
            }
            listener.groupEnded(planned, false, null);
        }

        /** JUnit puts this in the place of tests that it could not make. */
        private static boolean isBroken(Description test) {
            return "initializationError".equals(test.getMethodName());
        }

        /** Some runners describe a test anew each time, and then its name must do. */
        private List<String> plannedIn(Description node) {
            List<String> found = new ArrayList<>();
            for (Description test : leaves(node)) {
                if (ids.containsKey(test)) found.add(ids.get(test));
                else tests.forEach((id, known) -> found.addAll(known.equals(test) ? List.of(id) : List.of()));
            }
            found.retainAll(planned);
            return found;
        }

        /** JUnit calls this from 4.13 on. */
        public void testSuiteStarted(Description group) {
            listener.starting();
        }

        @Override
        public void testStarted(Description test) {
            listener.starting();
            running = plannedIn(test).stream().filter(id -> !begun.contains(id)).findFirst().orElse("");
            begun.add(running);
            skipped = false;
            error = null;
        }

        @Override
        public void testFailure(Failure failure) {
            Throwable thrown = failure.getException();
            // This is how a test with `expected` reports that another exception came.
            if (thrown.getClass() == Exception.class && thrown.getCause() != null) thrown = thrown.getCause();
            if (running == null) listener.groupEnded(plannedIn(failure.getDescription()), false, thrown);
            else if (error == null) error = thrown;
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            if (running == null) listener.groupEnded(plannedIn(failure.getDescription()), true, null);
            else skipped = true;
        }

        @Override
        public void testIgnored(Description node) {
            listener.starting();
            listener.groupEnded(plannedIn(node), true, null);
        }

        @Override
        public void testFinished(Description test) {
            if (running.isEmpty() && isBroken(test)) {
                List<String> unmade = planned.stream().filter(id -> !tests.containsKey(id)).toList();
                if (!unmade.isEmpty()) listener.groupEnded(unmade, false, error);
            } else {
                listener.ended(running, skipped, error);
            }
            running = null;
        }
    }
}
