package grader_harness;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/** Compiles and runs a sample of our own, so that the JVM can archive the classes that this takes. */
final class Rehearsal {
    private static final String SAMPLE = """
        import java.util.*;
        import grader_harness.Hooks;
        class Sample {
            static int[][] table = Hooks.always() ? (int[][]) Hooks.given("table", int[][].class) : new int[][] {{0}};
            static boolean go(int n) {
                Hooks.enter("go", 1, new Object[] {n});
                try {
                    for (int cell : table[0]) System.out.println(cell + " " + new Scanner("1").nextInt());
                    new ArrayList<>(List.of(n)).forEach(each -> Hooks.step());
                    Hooks.wrote(Hooks.at(table[0], 0, 1, true, true)[Hooks.index()] += n);
                    return n == 0 || go(n - 1);
                } catch (Throwable error) {
                    throw error;
                } finally {
                    Hooks.leave(1);
                }
            }
        }
        """;
    private static final String CALL = """
        {"function":["go"],"args":[1],"parameters":[],"globals":{"table":[[0]]},"watch":"table","fields":{},"stdin":"",\
        "budget":{"steps":99,"depth":9,"events":99},\
        "traced":true,"whole_output":false,"off_limits":[],"prepare":false,"files":{},"writes":[],"end":99}""";

    public static void main(String[] arguments) throws IOException, InterruptedException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        Compiler compiler = new Compiler(javac.getStandardFileManager(null, null, null), false);
        Map<String, Object> request = Json.read(CALL);
        Map<String, Object> compiled = compiler.compile(javac, Json.object("Sample.java", SAMPLE));
        List<?> sample = Json.list(Json.list(compiled.get("classes")).get(0));
        request.put("classes", List.of(List.of(sample.get(0), sample.get(1), 0L)));
        Runner.run(Json.object("seconds", 1L, "output_bytes", 99L, "files", Map.of()), request, new Channel());
    }
}
