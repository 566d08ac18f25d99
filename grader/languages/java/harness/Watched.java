package grader_harness;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Puts the reads and writes of one array into the trace. It knows the rows by identity, so aliases count. */
final class Watched {
    private static final int TRACE_READS = 6_000;

    private record Target(Object array, int index, int line) {}

    private final Monitor monitor;
    private final Map<Object, List<Integer>> positions = new IdentityHashMap<>();
    /** Assignments whose right-hand side is still being worked out. */
    private final List<Target> targets = new ArrayList<>();
    private int reads;

    Watched(Monitor monitor, Object array) {
        this.monitor = monitor;
        add(array, List.of());
    }

    private void add(Object array, List<Integer> position) {
        if (array == null || !array.getClass().isArray()) return;
        positions.put(array, position);
        if (array instanceof Object[] rows) for (int i = 0; i < rows.length; i++) add(rows[i], position(array, i));
    }

    private List<Integer> position(Object array, int index) {
        List<Integer> position = new ArrayList<>(positions.get(array));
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
        if (target == null || !positions.containsKey(target.array) || !holdsCells(target.array)) return;
        if (target.index < 0 || target.index >= Array.getLength(target.array)) return;
        Object value = Sketch.of(Array.get(target.array, target.index));
        monitor.record("write", target.line, position(target.array, target.index), value);
    }

    int pending() {
        return targets.size();
    }

    /** An exception leaves assignments unfinished. */
    void dropPending(int kept) {
        while (targets.size() > kept) targets.remove(targets.size() - 1);
    }
}
