import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs all that Jupiter finds in the folder `classes`, and writes a line for each test, as Plain4 does. */
public class Plain5 implements TestExecutionListener {
    private static PrintStream reports;
    private final Map<String, Integer> rows = new HashMap<>();

    public static void main(String[] arguments) throws Exception {
        reports = new PrintStream("parity-reports.tsv", "UTF-8");
        var request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(Path.of("classes"))))
                .filters(EngineFilter.includeEngines("junit-jupiter"));
        LauncherFactory.create().execute(request.build(), new Plain5());
        System.exit(0);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (!test.isTest() || !(test.getSource().orElse(null) instanceof MethodSource source)) return;
        String name = source.getClassName() + "\t" + source.getMethodName();
        if (test.getUniqueId().contains(":#")) name += "[" + rows.merge(name, 1, Integer::sum) + "]";
        reports.println(name + "\t" + result.getStatus());
    }
}
