package grader_suites;

import grader_harness.SuiteRunner.Driver;
import grader_harness.SuiteRunner.Ending;
import grader_harness.SuiteRunner.Test;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

public final class JUnit5 implements Driver, TestExecutionListener {
    private static final Launcher LAUNCHER = LauncherFactory.create(LauncherConfig.builder()
            .enableTestEngineAutoRegistration(false)
            .enableTestExecutionListenerAutoRegistration(false)
            .addTestEngines(new JupiterTestEngine())
            .build());

    private final List<String> finished = new ArrayList<>();
    private boolean skipped;
    private Throwable error;

    private static LauncherDiscoveryRequest request(DiscoverySelector selector) {
        return LauncherDiscoveryRequestBuilder.request()
                .selectors(selector)
                .configurationParameter("junit.jupiter.execution.timeout.mode", "disabled") // our budgets stand in
                .build();
    }

    @Override
    public List<Test> list(Class<?> type) throws ClassNotFoundException {
        TestPlan plan = LAUNCHER.discover(request(DiscoverySelectors.selectClass(type)));
        List<Test> tests = new ArrayList<>();
        for (TestIdentifier root : plan.getRoots()) add(plan, root, tests);
        return tests;
    }

    private void add(TestPlan plan, TestIdentifier node, List<Test> tests) throws ClassNotFoundException {
        if (!(node.getSource().orElse(null) instanceof MethodSource method)) {
            for (TestIdentifier child : plan.getChildren(node)) add(plan, child, tests);
            return;
        }
        Class<?> owner = Thread.currentThread().getContextClassLoader().loadClass(method.getClassName());
        finished.clear();
        // Only a run tells which tests a parameterised method or a factory makes.
        if (node.isContainer()) run(owner, node.getUniqueId());
        if (finished.isEmpty()) tests.add(new Test(node.getUniqueId(), owner, method.getMethodName(), ""));
        for (int i = 0; i < finished.size(); i++) {
            tests.add(new Test(finished.get(i), owner, method.getMethodName(), "[" + (i + 1) + "]"));
        }
    }

    @Override
    public Ending run(Class<?> type, String id) {
        LAUNCHER.execute(request(DiscoverySelectors.selectUniqueId(id)), this);
        return error == null && !skipped && !finished.contains(id) ? null : new Ending(skipped, error);
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        skipped = true;
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (test.isTest()) finished.add(test.getUniqueId());
        skipped |= result.getStatus() == TestExecutionResult.Status.ABORTED;
        if (error == null && result.getStatus() == TestExecutionResult.Status.FAILED) {
            error = result.getThrowable().orElseGet(AssertionError::new);
        }
    }
}
