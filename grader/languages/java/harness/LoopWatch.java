package grader_harness;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tells a stuck loop from a slow one, by watching it a little longer after the step budget is spent. */
final class LoopWatch {
    private static final int STATE_SIZE = 3000, ROUNDS_COMPARED = 100, VARIABLES_SHOWN = 6;

    private static final class Loop {
        int line, rounds;
        boolean beganLate;
        Map<String, Object> unchanged, shown = Json.object();
        final Set<Object> localStates = new HashSet<>(), wholeStates = new HashSet<>();
    }

    private final Classes classes;
    private final Map<List<Object>, Loop> loops = new LinkedHashMap<>();

    LoopWatch(Classes classes) {
        this.classes = classes;
    }

    /**
     * Notes a loop that starts during the watch. It is inside the loop that used up the budget, so it is not blamed.
     */
    void begin(Object frame, int id, int line) {
        loops.remove(List.of(frame, id));
        loop(frame, id, line).beganLate = true;
    }

    private Loop loop(Object frame, int id, int line) {
        loops.putIfAbsent(List.of(frame, id), new Loop());
        Loop loop = loops.get(List.of(frame, id));
        loop.line = line;
        return loop;
    }

    /** A stop, if this round starts exactly as an earlier one did. With no `names`, its state cannot be seen. */
    Map<String, Object> repeats(Object frame, int id, int line, String names, String tested, Object[] values) {
        Loop loop = loop(frame, id, line);
        if (++loop.rounds > ROUNDS_COMPARED || names == null) return null;
        Map<String, Object> visible = Json.object();
        List<Object> everything = new ArrayList<>(List.of((Object) values));
        for (Field field : classes.staticFields()) {
            visible.put(field.getName(), Classes.read(field, null));
            everything.add(visible.get(field.getName()));
        }
        for (int i = 0; i < values.length; i++) visible.put(names.split(" ")[i], values[i]);
        noteUnchanged(loop, (tested.isEmpty() ? names : tested).split(" "), visible);
        if (loop.localStates.add(state(values)) || loop.wholeStates.add(state(everything))) return null;
        return Json.object("reason", "loop", "line", line, "variables", loop.shown);
    }

    private static void noteUnchanged(Loop loop, String[] names, Map<String, Object> visible) {
        Map<String, Object> unchanged = Json.object();
        loop.shown = Json.object();
        for (String name : names) {
            if (!visible.containsKey(name) || name.equals("this")) continue;
            Object state = state(visible.get(name));
            if (loop.unchanged != null && !state.equals(loop.unchanged.get(name))) continue;
            unchanged.put(name, state);
            if (loop.shown.size() < VARIABLES_SHOWN) loop.shown.put(name, Sketch.show(visible.get(name)));
        }
        loop.unchanged = unchanged;
    }

    /** The stop for a run in which nothing repeated. It names the loop that made the most rounds. */
    Map<String, Object> busiest() {
        Loop busiest = null;
        for (Loop loop : loops.values()) {
            if (!loop.beganLate && loop.rounds >= (busiest == null ? 10 : busiest.rounds)) busiest = loop;
        }
        if (busiest == null) return Json.object("reason", "steps");
        return Json.object("reason", "steps", "line", busiest.line, "variables", busiest.shown);
    }

    /** A copy of a value that can be compared. One that is too large, or cannot be looked into, equals nothing. */
    private static Object state(Object root) {
        List<Object> parts = new ArrayList<>(), pending = new ArrayList<>();
        Map<Object, Object> visited = new IdentityHashMap<>();
        for (pending.add(root); !pending.isEmpty(); ) {
            if (parts.size() + pending.size() > STATE_SIZE) return new Object();
            Object value = pending.remove(pending.size() - 1);
            if (value == null || value instanceof Boolean || value instanceof Enum) {
                parts.add(value);
            } else if (Encoder.isText(value) || (value instanceof Number && !Classes.owns(value.getClass()))) {
                parts.add(value.toString());
            } else if (value instanceof AutoCloseable || visited.put(value, value) != null) {
                parts.add(value.getClass()); // a Scanner left in a field must not hide a stuck loop
            } else if (Classes.owns(value.getClass())) {
                for (Field field : Classes.fields(value.getClass(), false)) pending.add(Classes.read(field, value));
            } else {
                List<Object> items = Encoder.items(value, STATE_SIZE + 1);
                if (items == null) return new Object();
                parts.add(items.size());
                pending.addAll(items);
            }
        }
        return parts;
    }
}
