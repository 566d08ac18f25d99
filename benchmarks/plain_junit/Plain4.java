import java.io.PrintStream;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs classes with JUnit 4, and writes a line for each test: its class, method and outcome. */
public class Plain4 extends RunListener {
    private static PrintStream reports;
    private String outcome;

    public static void main(String[] names) throws Exception {
        reports = new PrintStream("parity-reports.tsv", "UTF-8");
        JUnitCore core = new JUnitCore();
        core.addListener(new Plain4());
        for (String name : names) core.run(Class.forName(name, false, Plain4.class.getClassLoader()));
        System.exit(0);
    }

    @Override
    public void testStarted(Description test) {
        outcome = "SUCCESSFUL";
    }

    @Override
    public void testFailure(Failure failure) {
        outcome = "FAILED";
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        outcome = "ABORTED";
    }

    @Override
    public void testFinished(Description test) {
        if ("initializationError".equals(test.getMethodName())) return; // a class without tests
        reports.println(test.getClassName() + "\t" + test.getMethodName() + "\t" + outcome);
    }
}
