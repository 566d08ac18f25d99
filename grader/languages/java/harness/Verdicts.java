package grader_harness;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Puts what JUnit says of a test into the form that the grader takes. */
final class Verdicts {
    private static final int TEXT = 2_000;

    private final Classes classes;
    /** For each class of the suite, the path of its file. */
    private final Map<String, Object> files;

    Verdicts(Classes classes, Map<String, Object> files) {
        this.classes = classes;
        this.files = files;
    }

    /** A test's id, name and weight, and whether it is hidden. */
    List<Object> row(String id, Driver.Test test) {
        String owner = test.owner().getName(), path = owner.substring(owner.lastIndexOf('.') + 1).replace("$", "::");
        Object file = files.getOrDefault(owner, files.get(test.type().getName()));
        Object visibility = graded(test, "visibility");
        boolean hidden = visibility != null && !visibility.toString().equalsIgnoreCase("visible");
        Object weight = graded(test, "max_score") != null ? graded(test, "max_score") : graded(test, "points");
        return Arrays.asList(id, file + "::" + path + "::" + test.method() + test.invocation(), weight, hidden);
    }

    /** Gradescope's libraries for JUnit all call their annotation GradedTest. */
    private static Object graded(Driver.Test test, String element) {
        for (Class<?> type = test.owner(); type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (!method.getName().equals(test.method())) continue;
                for (Annotation annotation : method.getAnnotations()) {
                    if (!annotation.annotationType().getSimpleName().equals("GradedTest")) continue;
                    try {
                        Method getter = annotation.annotationType().getMethod(element);
                        getter.setAccessible(true);
                        return getter.invoke(annotation);
                    } catch (ReflectiveOperationException absent) {
                        return null;
                    }
                }
            }
        }
        return null;
    }

    /** The run of a test that threw this. It has a stop if the exception came from the student's code. */
    Map<String, Object> failure(Throwable error) {
        if (error instanceof ExceptionInInitializerError && error.getCause() != null) error = error.getCause();
        String place = "";
        List<StackTraceElement> kept = new ArrayList<>();
        for (StackTraceElement frame : Failures.stackOf(error)) {
            Object file = files.get(frame.getClassName());
            if (file != null && Classes.line(frame) > 0) place = file + ":" + frame.getLineNumber(); // the outermost
            else if (!frame.getClassName().startsWith("grader_suites.")) kept.add(frame);
        }
        Map<String, Object> stop = Failures.stopFor(error, kept.toArray(new StackTraceElement[0]));
        if (!Json.list(stop.get("frames")).isEmpty() || !stop.get("reason").equals("exception")) {
            return Json.object("value", List.of("failed", "", place), "stop", stop);
        }
        String message = stop.get("error") + ": " + stop.get("message");
        if (error instanceof AssertionError && !Classes.owns(error.getClass())) message = error.getMessage();
        return Json.object("value", List.of("failed", message == null ? "" : Sketch.cut(message, TEXT), place));
    }

    /** The run of a test that compared an object which equals everything. Null if none of these does. */
    Map<String, Object> ofEquals(Collection<Object> compared) {
        for (Object value : compared) {
            if (value == null) continue;
            try {
                Class<?> author = value.getClass().getMethod("equals", Object.class).getDeclaringClass();
                if (!classes.isOwn(author.getName()) || !value.equals(new Object() {})) continue;
                return Json.object("value", List.of("wildcard", author.getSimpleName()));
            } catch (ReflectiveOperationException | RuntimeException | Error refused) {
                // An `equals` that casts without looking accepts no stranger either.
            }
        }
        return null;
    }
}
