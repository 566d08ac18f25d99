package grader_harness;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lists and runs the tests of one suite. They share their classes, as they do in one run of JUnit. */
public final class SuiteRunner {
    private static final int TEXT = 2_000;

    /** Lists and runs tests with one version of JUnit. The drivers are in ../suites. */
    public interface Driver {
        List<Test> list(Class<?> type) throws Exception;

        /** Null if there is no such test. */
        Ending run(Class<?> type, String id) throws Exception;
    }

    /** `invocation` tells the runs of a parameterised method apart, as in "[2]". */
    public record Test(String id, Class<?> owner, String method, String invocation) {}

    public record Ending(boolean skipped, Throwable error) {}

    private final Map<String, Object> setup, suite, files;
    private Classes classes;

    private SuiteRunner(Map<String, Object> setup, Map<String, Object> suite) throws IOException {
        this.setup = setup;
        this.suite = suite;
        files = Json.map(suite.get("test_classes"));
        for (Map.Entry<String, Object> file : Json.map(suite.get("files")).entrySet()) {
            Path path = Path.of(file.getKey()).toAbsolutePath();
            if (!Files.isDirectory(path.getParent())) Files.createDirectories(path.getParent());
            Files.write(path, Base64.getDecoder().decode((String) file.getValue()));
        }
        load();
    }

    public static void main(String[] arguments) {
        new Thread(null, SuiteRunner::serve, "main", Threads.STACK_BYTES).start();
    }

    private static void serve() {
        try {
            Channel channel = new Channel();
            Map<String, Object> setup = channel.request();
            channel.reply(Json.object(), true);
            Map<String, Object> request = channel.request();
            SuiteRunner runner = new SuiteRunner(setup, Json.map(request.get("suite")));
            for (; ; request = channel.request()) {
                try {
                    runner.answer(request, channel);
                } catch (OutOfMemoryError error) {
                    channel.replyOutOfMemory();
                }
            }
        } catch (Throwable error) {
            Runtime.getRuntime().halt(1);
        }
    }

    private void load() {
        classes = new Classes(Json.list(suite.get("classes")));
        Thread.currentThread().setContextClassLoader(classes);
    }

    private Driver driver(String name) throws ReflectiveOperationException {
        return (Driver) classes.loadClass(name).getConstructor().newInstance();
    }

    private void answer(Map<String, Object> request, Channel channel) throws IOException {
        Map<String, Object> budget = Json.map(request.get("budget"));
        Map<String, Object> call = Json.object(
                "globals", Map.of(), "fields", Map.of(), "args", List.of(), "whole_output", false, "polls", true);
        Monitor monitor = new Monitor(classes, budget);
        Streams streams = new Streams(monitor, (Long) setup.get("output_bytes"), call);
        Hooks.attach(monitor, new Given(call), (Long) setup.get("seconds"));
        monitor.standIn = Json.map(request.get("stand_in"));
        monitor.restart((Long) budget.get("steps"), (Boolean) request.get("traced"));
        String test = (String) request.get("test");
        Map<String, Object> run;
        try {
            run = test.isEmpty() ? Json.object("value", list()) : outcome(run(test.split(" ", 3)));
        } catch (Throwable error) {
            run = outcome(new Ending(false, error));
            if (test.isEmpty()) run.put("stop", Json.object("reason", "exception"));
        }
        Thread.interrupted();
        Map<String, Object> stop = monitor.finish();
        if (stop != null) run.put("stop", stop);
        run.putAll(monitor.counts());
        run.put("output", streams.printed(0));
        stop = Json.map(run.get("stop"));
        // A thread that a test left running would count its steps for the next test.
        channel.reply(run, stop == null || (!stop.get("reason").equals("memory") && !othersRun()));
    }

    private static boolean othersRun() {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(each -> each.getKey() != Thread.currentThread())
                .anyMatch(each -> Arrays.stream(each.getValue()).anyMatch(frame -> Classes.line(frame) > 0));
    }

    private List<Object> list() throws Exception {
        Map<String, Object> rows = new LinkedHashMap<>();
        for (String type : files.keySet()) {
            for (Object driver : Json.list(suite.get("drivers"))) {
                for (Test test : driver((String) driver).list(classes.loadClass(type))) {
                    String owner = test.owner().getName(), path = owner.substring(owner.lastIndexOf('.') + 1);
                    String name = files.getOrDefault(owner.split("\\$")[0], files.get(type)) + "::"
                            + path.replace("$", "::") + "::" + test.method() + test.invocation();
                    Object visibility = graded(test, "visibility");
                    boolean hidden = visibility != null && !visibility.toString().equalsIgnoreCase("visible");
                    Object weight = graded(test, "max_score") != null ? graded(test, "max_score") : graded(test, "points");
                    rows.putIfAbsent(test.id(), Arrays.asList(driver + " " + type + " " + test.id(), name, weight, hidden));
                }
            }
        }
        load(); // listing may have run tests
        return new ArrayList<>(rows.values());
    }

    /** Gradescope's libraries for JUnit all call their annotation GradedTest. */
    private static Object graded(Test test, String element) {
        for (Class<?> type = test.owner(); type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                for (Annotation each : method.getName().equals(test.method()) ? method.getAnnotations() : new Annotation[0]) {
                    if (!each.annotationType().getSimpleName().equals("GradedTest")) continue;
                    try {
                        Method getter = each.annotationType().getMethod(element);
                        getter.setAccessible(true);
                        return getter.invoke(each);
                    } catch (ReflectiveOperationException absent) {
                        return null;
                    }
                }
            }
        }
        return null;
    }

    private Ending run(String[] driverTypeAndId) throws Exception {
        return driver(driverTypeAndId[0]).run(classes.loadClass(driverTypeAndId[1]), driverTypeAndId[2]);
    }

    private Map<String, Object> outcome(Ending ending) {
        if (ending == null) return Json.object("value", List.of("missing"));
        Throwable error = ending.error();
        if (error == null) return Json.object("value", List.of(ending.skipped() ? "skipped" : "passed"));
        if (error instanceof ExceptionInInitializerError && error.getCause() != null) error = error.getCause();
        String place = "";
        List<StackTraceElement> kept = new ArrayList<>();
        for (StackTraceElement frame : error.getStackTrace()) {
            Object file = Json.map(suite.get("sources")).get(frame.getFileName());
            if (file != null && Classes.line(frame) > 0) place = file + ":" + frame.getLineNumber(); // the outermost
            else if (!frame.getClassName().startsWith("grader_suites.")) kept.add(frame);
        }
        error.setStackTrace(kept.toArray(new StackTraceElement[0]));
        Map<String, Object> stop = Failures.stopFor(error);
        String message = (String) stop.get("message");
        if (error instanceof NoSuchMethodError && message.matches("(?s)(undefined|signature) .*")) { // see compiling.py
            String[] parts = message.split(" ", 2);
            return Json.object("value", List.of(parts[0], parts[1], place), "stop", stop);
        }
        if (!Json.list(stop.get("frames")).isEmpty() || !stop.get("reason").equals("exception")) {
            return Json.object("value", List.of("failed", "", place), "stop", stop);
        }
        message = error instanceof AssertionError ? error.getMessage() : stop.get("error") + ": " + message;
        return Json.object("value", List.of("failed", message == null ? "" : Sketch.cut(message, TEXT), place));
    }
}
