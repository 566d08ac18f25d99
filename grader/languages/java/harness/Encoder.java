package grader_harness;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** From Java values to the encoding of model/wire.py. An object of the student's own class is opaque. */
final class Encoder {
    private static final int NESTING = 100;
    private static final long SAFE_INTEGER = 1L << 53;

    /** No more than this fits in a reply. */
    private long room = 4 << 20;

    static final class TooLarge extends Error {}

    static boolean isWhole(Object value) {
        return value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte;
    }

    static boolean isText(Object value) {
        return value instanceof String || value instanceof Character || value instanceof StringBuilder
                || value instanceof StringBuffer;
    }

    /** The first items of an array, or of a collection, map or map entry of the JDK's; null for anything else. */
    static List<Object> items(Object value, long most) {
        List<Object> items = new ArrayList<>();
        if (value.getClass().isArray()) {
            for (int i = 0; i < Math.min(Array.getLength(value), most); i++) items.add(Array.get(value, i));
            return items;
        }
        if (Classes.owns(value.getClass())) return null;
        try {
            if (value instanceof Map.Entry<?, ?> pair) {
                return items(new Object[] {pair.getKey(), pair.getValue()}, most);
            }
            if (!((value instanceof Map<?, ?> map ? map.entrySet() : value) instanceof Collection<?> all)) return null;
            for (Object item : all) {
                if (items.size() >= most) break;
                items.add(item);
            }
            return items;
        } catch (RuntimeException | Monitor.Halt error) { // a view of a list that has changed, or of their own class
            return null;
        }
    }

    Object encode(Object value) {
        try {
            return encode(value, NESTING);
        } catch (IllegalStateException tooDeep) {
            return Json.object("opaque", value.getClass().getSimpleName() + " nested too deep");
        }
    }

    private Object encode(Object value, int levels) {
        if (levels < 0) throw new IllegalStateException();
        room -= isText(value) ? 1 + value.toString().length() / 2 : 1;
        if (room < 0) throw new TooLarge();
        if (value == null || value instanceof Boolean) return value;
        if (isText(value)) return value.toString();
        if (isWhole(value)) {
            long number = ((Number) value).longValue();
            if (-SAFE_INTEGER < number && number < SAFE_INTEGER) return value;
            value = BigInteger.valueOf(number);
        }
        if (value.getClass() == BigInteger.class) return Json.object("int", ((BigInteger) value).toString(16));
        if (value instanceof Double || value instanceof Float) {
            double real = ((Number) value).doubleValue();
            return Double.isFinite(real) ? value : Json.object("float", value.toString());
        }
        if (value.getClass().isArray() && Array.getLength(value) > room) throw new TooLarge();
        List<Object> items = items(value, room + 1);
        if (items == null) return Json.object("opaque", value.getClass().getSimpleName());
        for (int i = 0; i < items.size(); i++) items.set(i, encode(items.get(i), levels - 1));
        if (value instanceof Map) return hashable(items, true) ? Json.object("dict", items) : items;
        return value instanceof Set && hashable(items, false) ? Json.object("set", items) : items;
    }

    /** Python has no set of lists: such a set travels as a list. */
    private static boolean hashable(List<Object> items, boolean pairs) {
        for (Object item : items) {
            Object key = pairs && item instanceof List<?> pair ? pair.get(0) : item;
            if (key instanceof List || (key instanceof Map<?, ?> tag && !tag.containsKey("int"))) return false;
        }
        return true;
    }
}
