package grader_suites;

import grader_harness.Driver;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs tests with Jupiter. A test's id is JUnit's own unique id. */
public final class JUnit5 implements Driver, TestExecutionListener {
    private final Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
            .enableTestEngineAutoRegistration(false)
            .enableTestExecutionListenerAutoRegistration(false)
            .addTestEngines(new JupiterTestEngine())
            .build());

    private Listener listener;
    private Set<String> planned = Set.of();
    private TestPlan tree;

    private static LauncherDiscoveryRequest request(List<? extends DiscoverySelector> selectors) {
        return LauncherDiscoveryRequestBuilder.request()
                .selectors(selectors)
                .configurationParameter("junit.jupiter.execution.timeout.mode", System.getProperty("timeouts", "disabled"))
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false") // each has its own budget
                .configurationParameter("junit.jupiter.execution.order.random.seed", "0")
                .build();
    }

    @Override
    public List<Test> list(List<Class<?>> types, Listener listener) throws ClassNotFoundException {
        this.listener = listener;
        LauncherDiscoveryRequest all = request(types.stream()
                .filter(type -> !type.isMemberClass() || Modifier.isStatic(type.getModifiers()))
                .map(DiscoverySelectors::selectClass)
                .toList());
        tree = launcher.discover(all);
        // Only a run tells which tests a parameterised method, a parameterised class or a factory makes.
        if (tree.countTestIdentifiers(JUnit5::makesTests) > 0) launcher.execute(all, this);
        List<Test> tests = new ArrayList<>();
        for (TestIdentifier engine : tree.getRoots()) {
            for (TestIdentifier top : tree.getChildren(engine)) {
                Class<?> type = ((ClassSource) top.getSource().orElseThrow()).getJavaClass();
                add(top, type, null, new HashMap<>(), tests);
            }
        }
        return tests;
    }

    private static boolean makesTests(TestIdentifier node) {
        return node.getUniqueId().matches(".*\\[[a-z-]*(template|factory):[^\\]]*\\]");
    }

    private void add(TestIdentifier node, Class<?> type, MethodSource method, Map<String, Integer> rows, List<Test> tests)
            throws ClassNotFoundException {
        if (method == null && node.getSource().orElse(null) instanceof MethodSource source) method = source;
        for (TestIdentifier child : tree.getChildren(node)) add(child, type, method, rows, tests);
        // A method that made no test is listed itself, so that its failure or its skip is seen.
        if (method == null || !tree.getChildren(node).isEmpty() || !(node.isTest() || makesTests(node))) return;
        String name = method.getClassName() + "." + method.getMethodName();
        String row = node.getUniqueId().contains(":#") ? "[" + rows.merge(name, 1, Integer::sum) + "]" : "";
        Class<?> owner = type.getClassLoader().loadClass(method.getClassName());
        tests.add(new Test(node.getUniqueId(), type, owner, method.getMethodName(), row));
    }

    @Override
    public void run(Map<String, Class<?>> plan, Listener listener) {
        this.listener = listener;
        planned = plan.keySet();
        launcher.execute(request(planned.stream().map(DiscoverySelectors::selectUniqueId).toList()), this);
    }

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        tree = plan; // it grows by the tests that are made during the run
    }

    @Override
    public void executionStarted(TestIdentifier node) {
        listener.starting();
    }

    @Override
    public void executionSkipped(TestIdentifier node, String reason) {
        listener.starting();
        report(node, true, null);
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        boolean failed = result.getStatus() == TestExecutionResult.Status.FAILED;
        Throwable error = failed ? result.getThrowable().orElseGet(AssertionError::new) : null;
        report(node, result.getStatus() == TestExecutionResult.Status.ABORTED, error);
    }

    private void report(TestIdentifier node, boolean skipped, Throwable error) {
        String id = node.getUniqueId();
        if (node.isTest()) listener.ended(id, skipped, error);
        else if (planned.contains(id)) listener.ended(id, error == null, error);
        else listener.groupEnded(planned.stream().filter(test -> test.startsWith(id + "/")).toList(), skipped, error);
    }
}
