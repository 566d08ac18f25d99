package grader_harness;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/** Writes the frames, containers and objects of snapshots as rows. It calls none of the student's methods. */
final class Rows {
    private static final int ROWS = 60, ITEMS = 30, LETTERS = 60;

    private record Contents(String shape, String name, List<String> labels, List<Object> values, int more) {}

    int valuesSent;

    private final Map<Object, Integer> ids = new IdentityHashMap<>();
    private final Map<Integer, Object> sent = new HashMap<>();
    /** The rows of the snapshot under way. */
    private final Set<Integer> reached = new HashSet<>();
    private final Queue<Map.Entry<Integer, Contents>> pending = new ArrayDeque<>();
    private int room;

    void begin(int frames) {
        reached.clear();
        pending.clear();
        room = ROWS - frames;
    }

    /** `identity` stands for the frame throughout the run. Returns its id. */
    int frame(Object identity, String function, String names, Object[] values) {
        int shown = Math.min(values.length, ITEMS);
        List<String> labels = Arrays.asList(names.split(" ")).subList(0, shown);
        List<Object> held = Arrays.asList(values).subList(0, shown);
        return add(identity, new Contents("frame", function, labels, held, values.length - shown));
    }

    /** The text of a plain value, or else the id of its row. */
    Object value(Object value) {
        if (isPlain(value)) return text(value);
        if (reached.contains(ids.get(value))) return ids.get(value);
        Contents contents = room > 0 ? contents(value) : null;
        if (contents == null) return "<" + name(value) + ">";
        room--;
        return add(value, contents);
    }

    private int add(Object identity, Contents contents) {
        ids.putIfAbsent(identity, ids.size() + 1);
        int id = ids.get(identity);
        reached.add(id);
        pending.add(Map.entry(id, contents));
        return id;
    }

    /** The rows that the frames and values lead to, nearest first, less those that are as they were last sent. */
    Map<String, Object> end() {
        Map<String, Object> changed = Json.object();
        for (Map.Entry<Integer, Contents> next; (next = pending.poll()) != null; ) {
            Contents contents = next.getValue();
            List<Object> values = new ArrayList<>();
            for (Object held : contents.values()) values.add(value(held));
            Object row = List.of(contents.shape(), contents.name(), contents.labels(), values, contents.more());
            if (row.equals(sent.put(next.getKey(), row))) continue;
            changed.put(next.getKey().toString(), row);
            valuesSent += values.size() + 1;
        }
        return changed;
    }

    private static boolean isPlain(Object value) {
        if (value instanceof Number) return value.getClass().getClassLoader() == null;
        return value == null || value instanceof Boolean || value instanceof Enum || Encoder.isText(value);
    }

    private static String text(Object value) {
        if (!Encoder.isText(value)) return Sketch.detailed(value);
        CharSequence whole = value instanceof CharSequence letters ? letters : value.toString();
        char mark = value instanceof Character ? '\'' : '"';
        StringBuilder text = new StringBuilder().append(mark);
        for (int i = 0; i < Math.min(whole.length(), LETTERS); i++) {
            char letter = whole.charAt(i);
            int escape = "\n\t\r\0\\".indexOf(letter);
            if (escape >= 0) text.append('\\').append("ntr0\\".charAt(escape));
            else (letter == mark ? text.append('\\') : text).append(letter);
        }
        return text.append(whole.length() > LETTERS ? "..." : "").append(mark).toString();
    }

    private static String name(Object value) {
        if (Functions.isFunction(value)) return "function";
        // The JDK's private classes, such as the one behind `List.of`, have names that no student knows.
        boolean isInternal = !Classes.owns(value.getClass()) && value.getClass().isMemberClass();
        if (isInternal && value instanceof Map.Entry) return "Entry";
        if (isInternal && value instanceof Map) return "Map";
        if (isInternal && value instanceof Set) return "Set";
        return isInternal && value instanceof List ? "List" : value.getClass().getSimpleName();
    }

    /** Null for a value that cannot be looked into. */
    private static Contents contents(Object value) {
        if (Functions.isFunction(value)) return null;
        try {
            List<String> labels = new ArrayList<>();
            List<Object> values = new ArrayList<>();
            List<Field> fields = Classes.attributes(value.getClass());
            Contents items = fields.isEmpty() ? items(value) : null;
            if (items != null || !Classes.owns(value.getClass())) return items;
            for (Field field : fields.subList(0, Math.min(fields.size(), ITEMS))) {
                labels.add(field.getName());
                values.add(Classes.read(field, value));
            }
            return new Contents("object", name(value), labels, values, fields.size() - values.size());
        } catch (RuntimeException | LinkageError | Monitor.Halt unreadable) { // a stale view, or one of their own class
            return null;
        }
    }

    private static Contents items(Object value) {
        List<String> labels = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        if (value.getClass().isArray()) {
            values = Encoder.items(value, ITEMS);
            return new Contents("list", name(value), labels, values, Array.getLength(value) - values.size());
        }
        if (value instanceof Map.Entry<?, ?> pair) {
            values = Arrays.asList(pair.getKey(), pair.getValue());
            return new Contents("object", name(value), List.of("key", "value"), values, 0);
        }
        if (!((value instanceof Map<?, ?> map ? map.entrySet() : value) instanceof Collection<?> all)) return null;
        for (Object item : all) {
            if (values.size() == ITEMS) break;
            if (value instanceof Map && item instanceof Map.Entry<?, ?> pair) {
                labels.add(text(pair.getKey()));
                item = pair.getValue();
            }
            values.add(item);
        }
        String shape = value instanceof Map ? "dict" : value instanceof Set ? "set" : "list";
        return new Contents(shape, name(value), labels, values, all.size() - values.size());
    }
}
