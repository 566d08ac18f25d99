package grader_suites;

import grader_harness.SuiteRunner.Driver;
import grader_harness.SuiteRunner.Ending;
import grader_harness.SuiteRunner.Test;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Result;
import org.junit.runner.RunWith;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

public final class JUnit4 extends RunListener implements Driver {
    private boolean skipped;

    @Override
    public List<Test> list(Class<?> type) {
        boolean hasTests = type.isAnnotationPresent(RunWith.class)
                || junit.framework.TestCase.class.isAssignableFrom(type)
                || Arrays.stream(type.getMethods()).anyMatch(each -> each.isAnnotationPresent(org.junit.Test.class));
        List<Test> tests = new ArrayList<>();
        if (!hasTests || Modifier.isAbstract(type.getModifiers())) return tests;
        for (Description each : leaves(type)) {
            String[] parts = each.getMethodName().split("(?=\\[)", 2);
            Class<?> owner = each.getTestClass() == null ? type : each.getTestClass();
            tests.add(new Test(each.getDisplayName(), owner, parts[0], parts.length > 1 ? parts[1] : ""));
        }
        return tests;
    }

    private static List<Description> leaves(Class<?> type) {
        List<Description> all = new ArrayList<>(List.of(Request.aClass(type).getRunner().getDescription()));
        for (int i = 0; i < all.size(); i++) all.addAll(all.get(i).getChildren());
        all.removeIf(each -> !each.isTest() || each.getMethodName() == null);
        return all;
    }

    @Override
    public Ending run(Class<?> type, String id) {
        for (Description each : leaves(type)) {
            // JUnit puts an initializationError in the place of tests that it could not make.
            if (!each.getDisplayName().equals(id) && !each.getMethodName().equals("initializationError")) continue;
            JUnitCore core = new JUnitCore();
            core.addListener(this);
            Result result = core.run(Request.aClass(type).filterWith(each));
            Throwable error = result.getFailures().isEmpty() ? null : result.getFailures().get(0).getException();
            // This is how a test with `expected` reports that another exception came.
            if (error != null && error.getClass() == Exception.class && error.getCause() != null) error = error.getCause();
            return new Ending(skipped || result.getRunCount() == 0, error);
        }
        return null;
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        skipped = true;
    }
}
