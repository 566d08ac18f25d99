package grader_harness;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Puts the reads and writes of one array into the trace. It knows the rows by identity, so aliases count. */
final class Watched {
    /** Given in place of an array, this asks for the writes to every array, and no reads. */
    static final String EVERY_ARRAY = "*";
    private static final int TRACE_READS = 6_000;

    private record Target(Object array, int index, int line) {}

    private final Monitor monitor;
    private final Map<Object, List<Integer>> positions = new IdentityHashMap<>();
    /** Assignments whose right-hand side is still being worked out. */
    private final List<Target> targets = new ArrayList<>();
    private final boolean everyArray;
    /** For each for-each loop that is running, by call and loop: its array, and the index that comes next. */
    private final Map<List<Object>, Target> visits = new HashMap<>();
    private Object passed;
    private List<Object> cellsBefore;
    private int reads;

    Watched(Monitor monitor, Object array) {
        this.monitor = monitor;
        everyArray = EVERY_ARRAY.equals(array);
        add(array, List.of());
    }

    private void add(Object array, List<Integer> position) {
        if (array == null || !array.getClass().isArray()) return;
        positions.put(array, position);
        if (array instanceof Object[] rows) for (int i = 0; i < rows.length; i++) add(rows[i], position(array, i));
    }

    private List<Integer> position(Object array, int index) {
        List<Integer> position = new ArrayList<>(positions.getOrDefault(array, List.of()));
        position.add(index);
        return position;
    }

    private static boolean holdsCells(Object array) {
        return !array.getClass().getComponentType().isArray();
    }

    void access(Object array, int index, int line, boolean reading, boolean writing) {
        if (writing) targets.add(new Target(array, index, line));
        if (!positions.containsKey(array)) return;
        boolean outside = index < 0 || index >= Array.getLength(array);
        // Printing the grid at every step must not crowd the calls out of the trace.
        if (outside || (reading && holdsCells(array) && ++reads < TRACE_READS)) {
            monitor.record("read", line, position(array, index));
        }
    }

    void wrote() {
        Target target = targets.isEmpty() ? null : targets.remove(targets.size() - 1);
        if (target == null || !showsWrites(target.array)) return;
        if (0 <= target.index && target.index < Array.getLength(target.array)) recordWrite(target);
    }

    private boolean showsWrites(Object array) {
        return (everyArray ? array != null : positions.containsKey(array)) && holdsCells(array);
    }

    private void recordWrite(Target target) {
        Object value = Sketch.of(Array.get(target.array, target.index), false);
        monitor.record("write", target.line, position(target.array, target.index), value);
    }

    void beginVisit(Object array, int loop) {
        if (positions.containsKey(array)) visits.put(List.of(monitor.top(), loop), new Target(array, 0, 0));
        else visits.remove(List.of(monitor.top(), loop));
    }

    void visit(int loop, int line) {
        Target next = visits.get(List.of(monitor.top(), loop));
        if (next == null) return;
        access(next.array, next.index, line, true, false);
        visits.put(List.of(monitor.top(), loop), new Target(next.array, next.index + 1, line));
    }

    /** Notes the cells of the watched array. Other arrays are ignored, since clearing a table would fill the trace. */
    void beforeLibraryCall(Object array) {
        passed = positions.containsKey(array) && holdsCells(array) ? array : null;
        if (passed != null) cellsBefore = Encoder.items(passed, Integer.MAX_VALUE);
    }

    /** What the library changed goes into the trace as writes. */
    void afterLibraryCall(int line) {
        for (int i = 0; passed != null && monitor.recording && i < cellsBefore.size(); i++) {
            if (!Sketch.show(cellsBefore.get(i)).equals(Sketch.show(Array.get(passed, i)))) {
                recordWrite(new Target(passed, i, line));
            }
        }
        passed = null;
    }

    int pending() {
        return targets.size();
    }

    /** Forgets the assignments that an exception left unfinished. */
    void dropPending(int kept) {
        while (targets.size() > kept) targets.remove(targets.size() - 1);
    }
}
