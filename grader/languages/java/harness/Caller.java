package grader_harness;

import java.util.function.Consumer;

/** Finds a line on the stack, without the cost of a whole stack trace. */
final class Caller extends RuntimeException implements Consumer<StackWalker.StackFrame> {
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    private int toSkip, line;

    private Caller(int toSkip) {
        super(null, null, false, false);
        this.toSkip = toSkip;
    }

    /** The line of the student's innermost frame after leaving out `skipped` of them, or 0 if there is none. */
    static int line(int skipped) {
        try {
            WALKER.forEach(new Caller(skipped));
            return 0;
        } catch (Caller found) {
            return found.line;
        }
    }

    @Override
    public void accept(StackWalker.StackFrame frame) {
        if (!Classes.owns(frame.getDeclaringClass()) || toSkip-- > 0) return;
        line = Classes.line(frame.toStackTraceElement());
        throw this;
    }
}
