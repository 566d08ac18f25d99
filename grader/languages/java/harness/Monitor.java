package grader_harness;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Counts steps and depth, and records the trace.
 *
 * <p>A stop cannot be swallowed. Once there is one, every call and every round of a loop throws it again, and a
 * loop's own check sits outside any `try` in its body, so the stack always unwinds. Code that names
 * StackOverflowError gets one in place of the stop for depth, and goes on with the steps that it has left.
 */
final class Monitor {
    static final int FRAMES_SHOWN = 200;
    /** No StackOverflowError comes sooner than this, and code that catches more of them only tries without end. */
    private static final int USUAL_DEPTH = 1000, OVERFLOWS = 100;
    private static final int DETAILED_EVENTS = 400, OVERTIME_STEPS = 2_000, LOADING_STEPS = 20_000_000;
    private static final Halt HALT = new Halt();

    /** Unwinds the student's code. The reason is in `stop`. */
    static final class Halt extends Error {
        private Halt() {
            super(null, null, false, false);
        }
    }

    private static final class Frame {
        String function;
        Object[] arguments;
        Object value;
        Class<?> compared;
        int start, calledFrom, leftAt, pendingWrites;
        boolean raised, bare = true;
    }

    volatile Map<String, Object> stop;
    boolean loading, recording;
    /** Whether `main` is being run to set up its tables. Then a call that is off limits ends it, and is not skipped. */
    boolean inMain;
    long calls;
    Map<String, Object> standIn;
    Object standInValue;
    /** The object on which `main` was about to start the work. */
    Object prepared;
    int exitStatus;
    /** Of each class, an object whose `equals` was called from outside the student's code; null once it said no. */
    final Map<Class<?>, Object> compared = new LinkedHashMap<>();
    Watched watched = new Watched(this, null);
    /** Null unless this run is replayed line by line. */
    Snapshots snapshots;

    private final Classes classes;
    private final long depthBudget, eventBudget;
    private final List<Frame> stack = new ArrayList<>();
    private final List<Object> trace = new ArrayList<>();
    private final List<Object[]> prints = new ArrayList<>();
    private final Set<Integer> lines = new TreeSet<>();
    private List<?> offLimits = List.of();
    private LoopWatch loops;
    private long steps, budget, depth;
    private boolean traceCut;
    private int overflows;
    /** The last StackOverflowError that was thrown in place of a stop, and that stop. */
    private Throwable overflow;
    private Map<String, Object> overflowStop;
    private Throwable lastRaised;
    private Map<String, Object> lastVariables;

    Monitor(Classes classes, Map<String, Object> budget) {
        this.classes = classes;
        depthBudget = (Long) budget.get("depth");
        eventBudget = (Long) budget.get("events");
    }

    /** `ranges` is what the request has under `snapshots`. */
    void takeSnapshots(Object ranges) {
        if (ranges instanceof List<?> wanted && !wanted.isEmpty()) snapshots = new Snapshots(wanted, classes, trace);
    }

    void load(List<?> functions) {
        restart(LOADING_STEPS, false);
        offLimits = functions;
        loading = true;
    }

    synchronized void restart(long allowed, boolean traced) {
        steps = calls = depth = overflows = 0;
        budget = allowed;
        setRecording(traced);
        loading = inMain = false;
        stop = null;
        loops = null;
        stack.clear();
    }

    /** Starts counting calls and depth from here. Until now, the script was only building the input. */
    synchronized void startCounting(boolean traced) {
        calls = depth = 0;
        setRecording(traced && stop == null);
    }

    synchronized void setRecording(boolean traced) {
        recording = traced;
        if (snapshots != null) snapshots.counting = traced;
    }

    synchronized Halt halt(Map<String, Object> why) {
        if (stop == null) stop = why;
        recording = false;
        throw HALT;
    }

    void haltHere(String reason) {
        halt(stop != null ? stop : Json.object("reason", reason, "line", Classes.ownLine(Caller.line(0))));
    }

    synchronized void record(Object... event) {
        trace.add(event);
        if (trace.size() < eventBudget) return;
        recording = false;
        traceCut = true;
    }

    /** Whether values are still sketched in enough detail to be drawn. */
    private boolean isEarly() {
        return trace.size() < DETAILED_EVENTS;
    }

    /** `size` is how many bytes of output there are now. */
    synchronized void notePrinting(int size) {
        if (snapshots != null && !loading) snapshots.printed = size;
        if (!recording) return;
        Object[] last = prints.isEmpty() ? null : prints.get(prints.size() - 1);
        if (last != null && last[0].equals(trace.size())) last[2] = size;
        else prints.add(new Object[] {trace.size(), Caller.line(0), size});
    }

    synchronized void ran(int firstLine, int lastLine) {
        for (int line = firstLine; line <= lastLine && !loading && stop == null; line++) lines.add(line);
    }

    /** Whether the budget is spent, and loops are now being watched. */
    synchronized boolean step() {
        if (stop != null || (snapshots != null && snapshots.looking)) throw HALT;
        if (++steps <= budget) return false;
        if (loops == null) loops = new LoopWatch(classes);
        if (steps > budget + OVERTIME_STEPS) halt(loops.busiest());
        return true;
    }

    /** Whether a call is off limits during loading, or is a recursive one that the grader asked to leave out. */
    boolean skips(Object receiver, String function, int start, Object[] arguments) {
        return (loading || standIn != null) && skipsNow(receiver, function, start, arguments); // the lock is costly
    }

    private synchronized boolean skipsNow(Object receiver, String function, int start, Object[] arguments) {
        if (loading && inMain && offLimits.contains(function)) {
            prepared = receiver;
            haltHere("exit");
        }
        if (!(loading ? offLimits.contains(function) : standIn != null && isSkipped(function, start))) return false;
        step();
        if (standsInArgument()) standInValue = arguments[((Long) standIn.get("argument")).intValue()];
        else standInValue = standIn == null ? null : standIn.get("value");
        return true;
    }

    boolean standsInArgument() {
        return standIn != null && standIn.get("argument") != null;
    }

    private boolean isSkipped(String function, int start) {
        if (((List<?>) standIn.get("spared")).contains(List.of(function, (long) start))) return false;
        for (Frame frame : stack) if (frame.start == start && frame.function.equals(function)) return true;
        return false;
    }

    synchronized void enter(String function, int start, Object[] arguments, boolean constructs) {
        step();
        calls++;
        Frame frame = new Frame();
        frame.function = function;
        frame.start = start;
        frame.arguments = arguments;
        frame.pendingWrites = watched.pending();
        boolean shown = recording || stack.size() + FRAMES_SHOWN >= depthBudget;
        frame.calledFrom = shown && !stack.isEmpty() ? Caller.line(1) : 0;
        if (recording) {
            Object sketches = Sketch.ofAll(arguments, isEarly());
            if (constructs) record("call", frame.calledFrom, function, sketches, start, true);
            else record("call", frame.calledFrom, function, sketches, start);
        }
        if (stack.size() >= depthBudget && !loading) refuseCall();
        stack.add(frame);
        if (snapshots != null) snapshots.enter();
        depth = Math.max(depth, stack.size());
    }

    private void refuseCall() {
        overflowStop = tooDeep();
        if (stack.size() < USUAL_DEPTH || ++overflows > OVERFLOWS || !classes.expectOverflow()) halt(overflowStop);
        traceCut |= recording;
        recording = false;
        StackOverflowError error = new StackOverflowError();
        overflow = error;
        throw error;
    }

    /** The stop that an error was thrown in place of, or null. */
    synchronized Map<String, Object> stopBehind(Throwable error) {
        return error == overflow ? overflowStop : null;
    }

    synchronized void noteCompared(Object value) {
        if (stack.size() != 1) return;
        stack.get(0).compared = value.getClass();
        if (!compared.containsKey(value.getClass())) compared.put(value.getClass(), value);
    }

    synchronized void result(int line, Object value, boolean raised) {
        if (stack.isEmpty()) return;
        Frame frame = stack.get(stack.size() - 1);
        frame.leftAt = line;
        frame.value = value;
        frame.raised = raised;
        frame.bare = false;
    }

    /** A `return` that names no value. */
    synchronized void noResult(int line) {
        result(line, null, false);
        if (!stack.isEmpty()) stack.get(stack.size() - 1).bare = true;
    }

    /** The first method that an exception leaves is the one whose line the finding shows. */
    synchronized void raised(int line, Throwable error, String names, Object[] values) {
        result(line, null, true);
        if (error == lastRaised || !(error instanceof Exception) || Classes.ownLine(line) == null) return;
        lastRaised = error;
        lastVariables = Json.object();
        for (int i = 0; i < values.length; i++) lastVariables.put(names.split(" ")[i], Sketch.detailed(values[i]));
    }

    synchronized Map<String, Object> variablesAt(Throwable error) {
        return error == lastRaised ? lastVariables : Map.of();
    }

    synchronized void leave(int lastLine) {
        if (stack.isEmpty()) return;
        Frame frame = stack.remove(stack.size() - 1);
        boolean refused = frame.compared != null && frame.arguments[0] != null && Boolean.FALSE.equals(frame.value);
        if (refused) compared.put(frame.compared, null);
        watched.dropPending(frame.pendingWrites);
        if (snapshots != null) snapshots.leave(frame.raised, frame.bare, frame.value);
        int line = frame.leftAt == 0 ? lastLine : frame.leftAt;
        if (recording) record("return", line, Sketch.of(frame.value, isEarly()), frame.raised, frame.bare);
    }

    private Map<String, Object> tooDeep() {
        List<Object> frames = new ArrayList<>();
        int line = 0;
        for (int i = Math.max(1, stack.size() - FRAMES_SHOWN); i < stack.size(); i++) {
            line = stack.get(i).calledFrom; // a frame is at the line from which the next one was called
            frames.add(List.of(stack.get(i - 1).function, line, Sketch.ofAll(stack.get(i - 1).arguments, false)));
        }
        return Json.object("reason", "depth", "line", Classes.ownLine(line), "frames", frames);
    }

    synchronized void beginLoop(int id, int line) {
        if (loops != null) loops.begin(top(), id, line);
    }

    synchronized void round(int id, int line, String names, String tested, Object[] values) {
        Map<String, Object> stuck = loops == null ? null : loops.repeats(top(), id, line, names, tested, values);
        if (stuck != null) halt(stuck);
    }

    Object top() {
        return stack.isEmpty() ? this : stack.get(stack.size() - 1);
    }

    /**
     * Returns the run's stop, and makes any student code that still runs stop too. A call that ended during overtime
     * was still over budget.
     */
    synchronized Map<String, Object> finish() {
        Map<String, Object> why = stop == null && loops != null ? loops.busiest() : stop;
        if (why == null && overflows > 0) depth = USUAL_DEPTH; // how deep it went says only what its budget was
        stop = Map.of();
        setRecording(false);
        return why;
    }

    synchronized Map<String, Object> counts() {
        Map<String, Object> run = Json.object(
                "steps", steps, "calls", calls, "depth", depth, "trace", trace.toArray(), "trace_cut", traceCut,
                "prints", prints.toArray(), "lines", lines.toArray());
        if (snapshots != null) snapshots.addTo(run);
        return run;
    }
}
