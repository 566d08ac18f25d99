package grader_harness;

import java.lang.reflect.Field;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Short pictures of values for the trace. They call none of the student's methods. */
final class Sketch {
    private static final long LARGEST = 1_000_000_000_000_000L;
    private static final int ITEMS = 8, LEVELS = 2, LETTERS = 30, LENGTH = 100;

    /** Integers and objects of two ints stay data, since they may be positions. The rest becomes text. */
    static Object of(Object value) {
        if (value == null || value instanceof Boolean || value instanceof Integer) return value;
        if (Encoder.isWhole(value) && Math.abs(((Number) value).doubleValue()) < LARGEST) return value;
        List<Field> fields = Classes.fields(value.getClass(), false);
        if (fields.size() == 2 && fields.get(0).getType() == int.class && fields.get(1).getType() == int.class) {
            return List.of(Classes.read(fields.get(0), value), Classes.read(fields.get(1), value));
        }
        return show(value);
    }

    static Object[] ofAll(Object[] values) {
        Object[] sketches = new Object[values.length];
        for (int i = 0; i < values.length; i++) sketches[i] = of(values[i]);
        return sketches;
    }

    static String show(Object value) {
        return cut(show(value, LEVELS), LENGTH);
    }

    static String cut(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length - 3) + "...";
    }

    private static String show(Object value, int levels) {
        if (value instanceof Character) return "'" + value + "'";
        if (Encoder.isText(value)) return '"' + cut(value.toString(), LETTERS) + '"';
        if (value instanceof Enum<?> constant) return constant.name();
        if (value == null || value instanceof Boolean) return String.valueOf(value);
        if (value instanceof Number && !Classes.owns(value.getClass())) {
            boolean huge = value instanceof BigInteger big && big.bitLength() > 200;
            return huge ? "<" + ((BigInteger) value).bitLength() + "-bit int>" : value.toString();
        }
        List<Object> items = Encoder.items(value, ITEMS + 1);
        if (items == null) return object(value, levels);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < items.size(); i++) {
            if (i > 0) text.append(value instanceof Map.Entry ? "=" : ", ");
            text.append(i == ITEMS || levels == 0 ? "..." : show(items.get(i), levels - 1));
            if (levels == 0) break;
        }
        if (value instanceof Map.Entry) return text.toString();
        return value instanceof Map || value instanceof Set ? "{" + text + "}" : "[" + text + "]";
    }

    /** As its constructor would be called, with nulls at the end left out. */
    private static String object(Object value, int levels) {
        Class<?> type = value.getClass();
        if (Functions.isFunction(value)) return "<function>";
        List<Field> fields = Classes.attributes(type);
        if (fields.isEmpty()) return "<" + type.getSimpleName() + ">";
        if (levels == 0) return type.getSimpleName() + "(...)";
        int count = fields.size();
        while (count > 1 && Classes.read(fields.get(count - 1), value) == null) count--;
        StringBuilder text = new StringBuilder(type.getSimpleName()).append('(');
        for (int i = 0; i < Math.min(count, ITEMS + 1); i++) {
            if (i > 0) text.append(", ");
            text.append(i == ITEMS ? "..." : show(Classes.read(fields.get(i), value), levels - 1));
        }
        return text.append(')').toString();
    }
}
