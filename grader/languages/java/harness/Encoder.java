package grader_harness;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns Java values into the encoding of model/wire.py. It calls none of the student's methods. */
final class Encoder {
    private static final int NESTING = 100, OBJECTS = 50_000;
    private static final long SAFE_INTEGER = 1L << 53;

    /** How much more fits in the reply. */
    private long room = 4 << 20;
    private final List<Object> objects = new ArrayList<>();
    private final Map<Object, Integer> rows = new IdentityHashMap<>();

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
        return whole(value, false);
    }

    /** Encodes the values as one tuple. */
    Object encodeAll(Object[] values) {
        return whole(values, true);
    }

    private Object whole(Object value, boolean asTuple) {
        objects.clear();
        rows.clear();
        try {
            Object root = asTuple ? Json.object("tuple", encode(value, NESTING)) : encode(value, NESTING);
            return objects.isEmpty() ? root : graph(root);
        } catch (IllegalStateException tooDeep) {
            return Json.object("opaque", value.getClass().getSimpleName() + " nested too deep");
        }
    }

    private Object graph(Object root) {
        List<Object> table = new ArrayList<>();
        Map<String, Object> constructors = Json.object();
        for (int row = 0; row < objects.size(); row++) { // `objects` grows as its rows are written
            Object object = objects.get(row);
            Class<?> type = Classes.namedType(object);
            Map<String, Object> attributes = Json.object();
            if (object instanceof Enum<?> constant) {
                attributes.put("name", constant.name());
            } else {
                for (Field field : Classes.attributes(type)) {
                    Object held = Classes.read(field, object);
                    if (!Functions.isFunction(held)) attributes.put(field.getName(), encode(held, NESTING));
                }
                inherited(object, attributes);
                if (!constructors.containsKey(type.getSimpleName())) describe(type, constructors);
            }
            table.add(List.of(type.getSimpleName(), attributes));
        }
        return Json.object("graph", List.of(root, table, constructors));
    }

    /** Adds what an object holds through a superclass from the JDK, as one that extends ArrayList does. */
    private void inherited(Object object, Map<String, Object> attributes) {
        Class<?> base = object.getClass();
        while (Classes.owns(base)) base = base.getSuperclass();
        if (base == Object.class || base == Record.class || base.getName().startsWith("java.util.Abstract")) return;
        Object held = object instanceof Throwable error ? message(error) : contents(object);
        attributes.put("super", held == null ? Json.object("opaque", base.getSimpleName()) : encode(held, NESTING));
    }

    private static Object message(Throwable error) {
        return overrides(error, "getMessage") ? null : String.valueOf(error.getMessage());
    }

    /** A copy that is one of the JDK's own, or null if making it would take a method of the student's. */
    private static Object contents(Object object) {
        if (overrides(object, "iterator", "listIterator", "entrySet", "toArray")) return null;
        try {
            if (object instanceof Map<?, ?> map) return new LinkedHashMap<>(map);
            if (object instanceof Set<?> set) return new LinkedHashSet<>(set);
            return object instanceof Collection<?> all ? new ArrayList<>(all) : null;
        } catch (RuntimeException | Monitor.Halt error) { // their keys have a `hashCode` of their own
            return null;
        }
    }

    private static boolean overrides(Object object, String... names) {
        for (Class<?> type = object.getClass(); Classes.owns(type); type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) if (List.of(names).contains(method.getName())) return true;
        }
        return false;
    }

    /** Notes the parameter names of the longest constructor, and how many parameters the shortest has. */
    private static void describe(Class<?> type, Map<String, Object> constructors) {
        List<String> longest = List.of();
        int fewest = Integer.MAX_VALUE;
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            List<String> names = new ArrayList<>();
            for (Parameter each : constructor.getParameters()) {
                if (!each.isImplicit() && !each.isSynthetic()) names.add(each.getName());
            }
            if (names.size() > longest.size()) longest = names;
            fewest = Math.min(fewest, names.size() - (constructor.isVarArgs() ? 1 : 0));
        }
        constructors.put(type.getSimpleName(), List.of(longest, fewest));
    }

    private Object reference(Object value) {
        Class<?> type = Classes.namedType(value);
        if (Functions.isFunction(value)) return Json.object("opaque", "function");
        if (!Classes.owns(type)) return Json.object("opaque", type.getSimpleName());
        if (rows.putIfAbsent(value, objects.size()) == null) objects.add(value);
        if (objects.size() > OBJECTS) throw new IllegalStateException();
        return Json.object("ref", rows.get(value));
    }

    private Object encode(Object value, int levels) {
        if (levels < 0) throw new IllegalStateException();
        room -= isText(value) ? 1 + value.toString().length() / 2 : 1;
        if (room < 0) throw new TooLarge();
        if (value == null || value instanceof Boolean) return value;
        if (isText(value)) return value.toString();
        if (value instanceof Protocols.Items read) {
            return Json.object("items", List.of(encode(read.items(), levels), read.cut()));
        }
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
        if (items == null) return reference(value);
        for (int i = 0; i < items.size(); i++) items.set(i, encode(items.get(i), levels - 1));
        if (value instanceof Map) return hashable(items, true) ? Json.object("dict", items) : items;
        return value instanceof Set && hashable(items, false) ? Json.object("set", items) : items;
    }

    /** Whether Python can hash every item or key. It has no set of lists, so such a set is sent as a list. */
    private static boolean hashable(List<Object> items, boolean pairs) {
        for (Object item : items) {
            Object key = pairs && item instanceof List<?> pair ? pair.get(0) : item;
            if (key instanceof List || (key instanceof Map<?, ?> tag && !tag.containsKey("int"))) return false;
        }
        return true;
    }
}
