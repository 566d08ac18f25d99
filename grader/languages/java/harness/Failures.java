package grader_harness;

import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns a Throwable into a stop that holds only the student's own frames. */
final class Failures {
    private static final int CAUSES = 10;
    /** Matches our own calls where a NullPointerException's message quotes the rewritten code. */
    private static final String OUR_CALL = "(the return value of )?\"[^\"]*grader_harness[^\"]*\"";

    static Map<String, Object> stopFor(Throwable error) {
        if (error instanceof ExceptionInInitializerError && error.getCause() != null) error = error.getCause();
        return stopFor(error, stackOf(error));
    }

    static StackTraceElement[] stackOf(Throwable error) {
        try {
            return error.getStackTrace().clone();
        } catch (RuntimeException | Monitor.Halt overridden) {
            return new StackTraceElement[0];
        }
    }

    static Map<String, Object> stopFor(Throwable error, StackTraceElement[] stack) {
        Map<String, Object> tooDeep = error instanceof StackOverflowError ? Hooks.monitor().stopBehind(error) : null;
        if (tooDeep != null) return tooDeep;
        List<Object> frames = new ArrayList<>();
        Integer line = null;
        String reason = "exception", message = "";
        try {
            message = error.getMessage() == null ? "" : Sketch.cut(error.getMessage(), 300);
            message = message.replaceAll(OUR_CALL, "the array");
            reason = reason(error, stack);
        } catch (RuntimeException | Monitor.Halt overridden) {
            // The student's exception class overrides these methods, and one of them failed.
        }
        for (StackTraceElement frame : stack) {
            int at = Classes.line(frame);
            if (at == 0 || frames.size() == Monitor.FRAMES_SHOWN) continue;
            if (line == null) line = Classes.ownLine(at);
            frames.add(0, List.of(frame.getMethodName().startsWith("lambda$") ? "lambda" : frame.getMethodName(), at));
        }
        List<Object> types = new ArrayList<>();
        for (Class<?> type = error.getClass(); type != Object.class; type = type.getSuperclass()) {
            types.add(type.getSimpleName());
        }
        return Json.object(
                "reason", reason, "line", line, "error", types.remove(0), "message", message, "frames", frames,
                "names", types, "variables", Hooks.variablesAt(error));
    }

    private static String reason(Throwable error, StackTraceElement[] stack) {
        // The JDK also throws UnsupportedOperationException, for a list that cannot be changed.
        boolean thrownByStudent = stack.length > 0 && Classes.line(stack[0]) > 0;
        if (error instanceof UnsupportedOperationException && thrownByStudent) return "unimplemented";
        // Checked exceptions usually arrive wrapped.
        for (int n = 0; error != null && n < CAUSES; n++, error = error.getCause()) {
            if (error instanceof OutOfMemoryError) return "memory";
            if (error instanceof StackOverflowError) return "depth";
            String text = error instanceof java.io.IOException ? String.valueOf(error.getMessage()) : "";
            if (text.contains("File too large")) return "output";
            boolean refused = text.contains("Permission denied") || text.contains("Operation not permitted");
            if (refused || error instanceof AccessDeniedException) return "denied";
        }
        return "exception";
    }
}
