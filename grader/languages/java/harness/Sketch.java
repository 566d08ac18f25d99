package grader_harness;

import java.lang.reflect.Field;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes sketches: short forms of values for the trace. It calls none of the student's methods. */
final class Sketch {
    private static final long LARGEST = 1_000_000_000_000_000L;
    private static final int ITEMS = 8, LEVELS = 2, LETTERS = 30, LENGTH = 100;
    /** Enough to draw a small tree, list or linked list. */
    private static final int DETAILED_LEVELS = 12, DETAILED_PARTS = 40, DETAILED_LENGTH = 240;

    private final boolean detailed;
    private final List<Object> open = new ArrayList<>();
    private int partsLeft = DETAILED_PARTS;

    private Sketch(boolean detailed) {
        this.detailed = detailed;
    }

    /** Integers and objects of two ints stay data, since they may be positions. The rest becomes text. */
    static Object of(Object value, boolean detailed) {
        if (value == null || value instanceof Boolean || value instanceof Integer) return value;
        if (Encoder.isWhole(value) && Math.abs(((Number) value).doubleValue()) < LARGEST) return value;
        List<Field> fields = Classes.fields(value.getClass(), false);
        if (fields.size() == 2 && fields.get(0).getType() == int.class && fields.get(1).getType() == int.class) {
            return List.of(Classes.read(fields.get(0), value), Classes.read(fields.get(1), value));
        }
        return detailed ? cut(new Sketch(true).text(value, DETAILED_LEVELS), DETAILED_LENGTH) : show(value);
    }

    static Object[] ofAll(Object[] values, boolean detailed) {
        Object[] sketches = new Object[values.length];
        for (int i = 0; i < values.length; i++) sketches[i] = of(values[i], detailed);
        return sketches;
    }

    static String show(Object value) {
        return cut(new Sketch(false).text(value, LEVELS), LENGTH);
    }

    /** For a message about one value. */
    static String detailed(Object value) {
        return cut(new Sketch(true).text(value, DETAILED_LEVELS), LENGTH);
    }

    static String cut(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length - 3) + "...";
    }

    /** A value as text, with `...` for a part that does not fit or that forms a cycle. */
    private String text(Object value, int levels) {
        if (detailed && --partsLeft < 0) return "...";
        if (value instanceof Character) return "'" + value + "'";
        if (Encoder.isText(value)) return '"' + cut(value.toString(), LETTERS) + '"';
        if (value instanceof Enum<?> constant) return constant.name();
        if (value == null || value instanceof Boolean) return String.valueOf(value);
        if (value instanceof Number && !Classes.owns(value.getClass())) {
            boolean huge = value instanceof BigInteger big && big.bitLength() > 200;
            return huge ? "<" + ((BigInteger) value).bitLength() + "-bit int>" : value.toString();
        }
        for (Object holder : open) if (holder == value) return "...";
        List<Object> items = Encoder.items(value, most() + 1);
        if (items == null) return object(value, levels);
        String parts = parts(value, items, value instanceof Map.Entry ? "=" : ", ", levels);
        if (value instanceof Map.Entry) return parts;
        return value instanceof Map || value instanceof Set ? "{" + parts + "}" : "[" + parts + "]";
    }

    private int most() {
        return detailed ? 2 * ITEMS : ITEMS;
    }

    private String parts(Object whole, List<Object> parts, String separator, int levels) {
        StringBuilder text = new StringBuilder();
        open.add(whole);
        for (int i = 0; i < Math.min(parts.size(), levels == 0 ? 1 : most() + 1); i++) {
            if (i > 0) text.append(separator);
            text.append(i == most() || levels == 0 ? "..." : text(parts.get(i), levels - 1));
        }
        open.remove(open.size() - 1);
        return text.toString();
    }

    /** An object written as a call of its constructor, without any nulls at the end. */
    private String object(Object value, int levels) {
        if (Functions.isFunction(value)) return "<function>";
        String name = value.getClass().getSimpleName();
        List<Object> parts = new ArrayList<>();
        if (detailed) for (Field field : Classes.attributes(value.getClass())) parts.add(Classes.read(field, value));
        while (parts.size() > 1 && parts.get(parts.size() - 1) == null) parts.remove(parts.size() - 1);
        return parts.isEmpty() ? "<" + name + ">" : name + "(" + parts(value, parts, ", ", levels) + ")";
    }
}
