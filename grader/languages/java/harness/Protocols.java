package grader_harness;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.BaseStream;

/** Python's `len`, `for`, `in` and `[]` on Java's values, through the methods that Java has for each. */
final class Protocols {
    /** The most items that are read from an iterator, as in model/objects.py. */
    private static final int ITEMS = 10_000;

    /** What an iterator gave. */
    record Items(List<Object> items, boolean cut) {}

    static int length(Object value) {
        if (value != null && value.getClass().isArray()) return Array.getLength(value);
        if (value instanceof Character) return 1;
        return ((Number) Members.call(value, List.of(), "size", "length", "len", "get_size", "get_length")).intValue();
    }

    static boolean isTrue(Object value) {
        if (value == null || value instanceof Boolean) return Boolean.TRUE.equals(value);
        if (value instanceof Number number) return number.doubleValue() != 0;
        if (Members.has(value, "is_empty")) return !isTrue(Members.call(value, List.of(), "is_empty"));
        return !(value.getClass().isArray() || Members.has(value, "size", "length")) || length(value) > 0;
    }

    static Iterator<?> iterator(Object value) {
        if (value instanceof Iterator<?> iterator) return iterator;
        if (value instanceof Iterable<?> iterable) return iterable.iterator();
        if (value instanceof BaseStream<?, ?> stream) return stream.iterator();
        if (value instanceof Map<?, ?> map) return map.keySet().iterator();
        if (Encoder.isText(value)) return value.toString().codePoints().mapToObj(Character::toString).iterator();
        if (value != null && value.getClass().isArray()) return Encoder.items(value, Integer.MAX_VALUE).iterator();
        return (Iterator<?>) Members.call(value, List.of(), "iterator");
    }

    static List<Object> list(Object value) {
        List<Object> items = new ArrayList<>();
        for (Iterator<?> each = iterator(value); each.hasNext(); Hooks.step()) items.add(each.next());
        return items;
    }

    /** Where Python returns a tuple, Java may return a map's entry or a record. */
    static List<Object> unpacked(Object value) {
        if (value instanceof Map.Entry<?, ?> pair) return Arrays.asList(pair.getKey(), pair.getValue());
        if (value == null || !value.getClass().isRecord() || value instanceof Iterable) return list(value);
        List<Object> parts = new ArrayList<>();
        for (Field field : Classes.attributes(value.getClass())) parts.add(Classes.read(field, value));
        return parts;
    }

    /** Reads an iterator's items. That runs the student's code, so it must happen within the budget. */
    static Object drained(Object value) {
        if (value instanceof Optional<?> optional) return optional.orElse(null);
        boolean nameless = value instanceof Iterable && Functions.isFunction(value);
        if (!(value instanceof Iterator || value instanceof BaseStream || nameless)) return value;
        List<Object> items = new ArrayList<>();
        Iterator<?> each = iterator(value);
        while (items.size() < ITEMS && each.hasNext()) items.add(each.next());
        return new Items(items, items.size() == ITEMS && each.hasNext());
    }

    static boolean contains(Object whole, Object part) {
        if (Encoder.isText(whole)) return whole.toString().contains(String.valueOf(part));
        if (Classes.owns(whole.getClass()) && Members.has(whole, "contains_key", "contains")) {
            return isTrue(Members.call(whole, Collections.singletonList(part), "contains_key", "contains"));
        }
        for (Iterator<?> each = iterator(whole); each.hasNext(); Hooks.step()) {
            if (Operators.equal(each.next(), part)) return true;
        }
        return false;
    }

    static Object item(Object whole, Object key) {
        if (whole == null || (Classes.owns(whole.getClass()) && !whole.getClass().isRecord())) {
            return Members.call(whole, Collections.singletonList(key), "get");
        }
        if (whole instanceof Map<?, ?> map) {
            if (!map.containsKey(keyIn(map, key))) throw new NoSuchElementException(Sketch.show(key));
            return map.get(keyIn(map, key));
        }
        if (whole.getClass().isArray()) return Array.get(whole, position(whole, key));
        List<?> items = whole instanceof List<?> list ? list : unpacked(whole);
        return items.get(position(items, key));
    }

    @SuppressWarnings("unchecked")
    static void setItem(Object whole, Object key, Object value) {
        if (whole == null || Classes.owns(whole.getClass())) {
            Members.call(whole, Arrays.asList(key, value), "set", "put");
        } else if (whole instanceof Map<?, ?> map) {
            ((Map<Object, Object>) map).put(keyIn(map, key), value);
        } else if (whole.getClass().isArray()) {
            Array.set(whole, position(whole, key), Converter.convert(value, whole.getClass().getComponentType()));
        } else {
            ((List<Object>) whole).set(position(whole, key), value);
        }
    }

    /** The map may hold a Long or a Character where the script has an Integer or a String. */
    private static Object keyIn(Map<?, ?> map, Object key) {
        for (Object each : map.keySet()) if (Operators.equal(each, key)) return each;
        return key;
    }

    private static int position(Object whole, Object key) {
        int index = ((Number) key).intValue();
        return index < 0 ? index + length(whole) : index;
    }

    static Object slice(Object whole, Object start, Object end) {
        List<Object> items = list(whole);
        int from = start == null ? 0 : Math.max(0, Math.min(items.size(), position(items, start)));
        int to = end == null ? items.size() : Math.max(from, Math.min(items.size(), position(items, end)));
        List<Object> part = new ArrayList<>(items.subList(from, to));
        return Encoder.isText(whole) ? Texts.join("", part, false) : part;
    }

    static boolean isSequence(Object value) {
        if (value == null || Classes.owns(value.getClass())) return false;
        return value instanceof Collection || value.getClass().isArray();
    }
}
