package grader_harness;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The methods that the rewritten source calls. instrument.py inserts the calls. */
public final class Hooks {
    private static final ThreadLocal<Integer> INDEX = new ThreadLocal<>();

    private static Monitor monitor;
    private static Given given;
    private static long seconds;
    /** How many more milliseconds of pauses are really waited for, where a test may tell the difference. */
    static volatile long patience;

    static void attach(Monitor newMonitor, Given newGiven, long newSeconds) {
        monitor = newMonitor;
        given = newGiven;
        seconds = newSeconds;
    }

    static Monitor monitor() {
        return monitor;
    }

    static Map<String, Object> variablesAt(Throwable error) {
        return monitor.variablesAt(error);
    }

    // Calls and loops.

    public static void enter(String function, int start, Object[] arguments) {
        monitor.enter(function, start, arguments, false);
    }

    public static void construct(String type, int start, Object[] arguments) {
        monitor.enter(type, start, arguments, true);
    }

    /** False if the method must return what `skipped` gives instead. */
    public static boolean mayEnter(Object receiver, String function, int start, Object[] arguments) {
        if (monitor.skips(receiver, function, start, arguments)) return false;
        enter(function, start, arguments);
        if (arguments.length == 1 && receiver != null && function.equals("equals")) monitor.noteCompared(receiver);
        return true;
    }

    /** Whether loading goes on after a statement threw this. */
    public static boolean continuesLoading(Throwable error) {
        return monitor.loading && (error instanceof Exception || error instanceof AssertionError);
    }

    public static Object skipped(Class<?> type) {
        Object value = monitor.standInValue;
        if (!type.isPrimitive()) return monitor.standsInArgument() ? value : null;
        if (value instanceof Character || value instanceof Double || value instanceof Float) return value;
        long number = value instanceof Number whole ? whole.longValue() : Boolean.TRUE.equals(value) ? 1 : 0;
        if (type == boolean.class) return number != 0;
        return type == char.class ? (Object) (char) number : Decoder.decode(number, type);
    }

    public static <T> T lambdaResult(int line, T value) {
        result(line, value);
        return value;
    }

    public static void result(int line, Object value) {
        monitor.result(line, value, false);
    }

    public static void noResult(int line) {
        monitor.noResult(line);
    }

    public static void raised(int line, Throwable error, String names, Object[] values) {
        monitor.raised(line, error, names, values);
    }

    public static void leave(int lastLine) {
        monitor.leave(lastLine);
    }

    public static void ran(int firstLine, int lastLine) {
        monitor.ran(firstLine, lastLine);
    }

    public static void loop(int id, int line) {
        monitor.beginLoop(id, line);
    }

    public static boolean step() {
        return monitor.step();
    }

    public static void round(int id, int line, String names, String tested, Object[] values) {
        monitor.round(id, line, names, tested, values);
    }

    // Statements, in the build for a replay: see stepping.py.

    /** Always true, so that it can stand in a loop's test. */
    public static boolean moment(int line, int loopEnd, String function, String names, Object[] values) {
        synchronized (monitor) {
            if (monitor.snapshots != null) monitor.snapshots.moment(line, loopEnd, function, names, values);
        }
        return true;
    }

    public static void variables(String names, Object[] values) {
        synchronized (monitor) {
            if (monitor.snapshots != null) monitor.snapshots.variables(names, values);
        }
    }

    public static void initialised(Class<?> type) {
        if (type.getClassLoader() instanceof Classes classes) classes.initialised.add(type);
    }

    // `a[i]` becomes `at(a, i, ...)[index()]`, and an assignment to it is passed through `wrote`.

    public static <T> T at(T array, int index, int line, boolean reading, boolean writing) {
        synchronized (monitor) {
            if (monitor.recording) monitor.watched.access(array, index, line, reading, writing);
        }
        INDEX.set(index);
        return array;
    }

    public static int index() {
        return INDEX.get();
    }

    public static <T> T wrote(T value) {
        synchronized (monitor) {
            if (monitor.recording) monitor.watched.wrote();
        }
        return value;
    }

    /** Wraps the array in `for (cell : array)`. Each round of that loop calls `visit`. */
    public static <T> T visited(T array, int loop) {
        synchronized (monitor) {
            if (monitor.recording) monitor.watched.beginVisit(array, loop);
        }
        return array;
    }

    public static void visit(int loop, int line) {
        synchronized (monitor) {
            if (monitor.recording) monitor.watched.visit(loop, line);
        }
    }

    /** Wraps the array that is passed to a library method which may write to it, such as `Arrays.fill`. */
    public static <T> T beforeLibraryCall(T array) {
        synchronized (monitor) {
            if (monitor.recording) monitor.watched.beforeLibraryCall(array);
        }
        return array;
    }

    /** Records what that library method wrote. */
    public static void afterLibraryCall(int line) {
        synchronized (monitor) {
            monitor.watched.afterLibraryCall(line);
        }
    }

    // Boxing would change what `==` and overloading make of the assignment's value.
    public static int wrote(int value) { return wrote((Integer) value); }
    public static long wrote(long value) { return wrote((Long) value); }
    public static short wrote(short value) { return wrote((Short) value); }
    public static byte wrote(byte value) { return wrote((Byte) value); }
    public static char wrote(char value) { return wrote((Character) value); }
    public static float wrote(float value) { return wrote((Float) value); }
    public static double wrote(double value) { return wrote((Double) value); }
    public static boolean wrote(boolean value) { return wrote((Boolean) value); }

    // The case's values.

    /** Not a constant, so that the compiler neither drops the student's initialiser nor inlines the field. */
    public static boolean always() {
        return true;
    }

    public static Object given(String name, Type type) {
        return given.as(name, type);
    }

    /** While loading, an assignment to one of the case's fields assigns the case's value. */
    @SuppressWarnings("unchecked")
    public static <T> T givenWhileLoading(String name, T original) {
        return monitor.loading && original != null ? (T) given.as(name, original.getClass()) : original;
    }

    // What `main` sets up for its own example: see main_setup.py.

    public static Object argument(int position, Class<?> type, Object original) {
        return monitor.inMain ? given.argument(position, type, original) : original;
    }

    @SuppressWarnings("unchecked")
    public static <T> T argument(int position, T original) {
        return original == null ? null : (T) argument(position, original.getClass(), original);
    }

    public static int size(int original) {
        return monitor.loading ? Math.max(original, given.leastSize) : original;
    }

    // Replacements for the JDK's methods.

    public static FileInputStream standardIn() {
        return Streams.asFile(Streams.IN);
    }

    public static FileOutputStream standardOut() {
        return Streams.asFile(Streams.out);
    }

    public static void exit(int status) {
        monitor.exitStatus = status;
        monitor.haltHere("exit");
    }

    public static void sleep(long milliseconds) throws InterruptedException {
        sleep(TimeUnit.MILLISECONDS, milliseconds);
    }

    /** Skips a pause. One that is longer than the time limit is a timeout at once. */
    public static void sleep(TimeUnit unit, long length) throws InterruptedException {
        if (Thread.currentThread().isDaemon()) unit.sleep(length);
        else if (unit.toSeconds(length) >= seconds) monitor.haltHere("time");
        else if ((patience -= unit.toMillis(length)) > 0) unit.sleep(length);
        else if (Thread.interrupted()) throw new InterruptedException();
    }

    /** The body of a test's method that does not compile. `number` picks the reason from those that the grader has. */
    public static Error uncompiled(int number) {
        return monitor.halt(Json.object("reason", "missing", "error", "uncompiled", "message", "" + number));
    }
}
