package grader_harness;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;

/** Fits a case's value to the type that the student declared. A value that fits already is not copied. */
final class Converter {
    /** Throws IllegalArgumentException if the value cannot be converted. */
    static Object convert(Object value, Type declared) {
        Class<?> type = raw(declared);
        if (value == null && !type.isPrimitive()) return null;
        if (value == null) throw unfit(type);
        if (value instanceof Callable function && type.isInterface()) return Functions.asInterface(function, declared);
        if (Classes.owns(value.getClass())) {
            if (type.isInstance(value)) relabel(value, argument(declared, 0));
        } else if (value instanceof Map<?, ?> map) {
            return map(map, declared);
        } else if (value instanceof Collection || value.getClass().isArray()) {
            return sequence(value, declared);
        }
        if (type.isInstance(value) || (type == boolean.class && value instanceof Boolean)) return value;
        if (value instanceof Number number) return number(number, type);
        if (Encoder.isText(value)) return text(value.toString(), type);
        throw unfit(type);
    }

    static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType generic) return raw(generic.getRawType());
        if (type instanceof GenericArrayType array) return raw(array.getGenericComponentType()).arrayType();
        if (type instanceof WildcardType wildcard) return raw(wildcard.getUpperBounds()[0]);
        return type instanceof TypeVariable<?> variable ? raw(variable.getBounds()[0]) : (Class<?>) type;
    }

    /** A type's argument at this position, counted from the end if it is negative. */
    static Type argument(Type type, int position) {
        if (!(type instanceof ParameterizedType generic)) return Object.class;
        Type[] arguments = generic.getActualTypeArguments();
        return arguments.length == 0 ? Object.class : arguments[Math.floorMod(position, arguments.length)];
    }

    private static Object number(Number number, Class<?> type) {
        if (type == double.class || type == Double.class) return number.doubleValue();
        if (type == float.class || type == Float.class) return number.floatValue();
        boolean small = number instanceof BigInteger big && big.bitLength() < Long.SIZE;
        if (!small && !Encoder.isWhole(number)) throw unfit(type);
        long whole = number.longValue();
        if (whole == (int) whole && (type == int.class || type == Integer.class)) return (int) whole;
        if (type == long.class || type == Long.class) return whole;
        if (whole == (short) whole && (type == short.class || type == Short.class)) return (short) whole;
        if (whole == (byte) whole && (type == byte.class || type == Byte.class)) return (byte) whole;
        if (type == BigInteger.class) return BigInteger.valueOf(whole);
        throw unfit(type);
    }

    private static Object text(String text, Class<?> type) {
        if (type.isInstance(text)) return text;
        if ((type == char.class || type == Character.class) && text.length() == 1) return text.charAt(0);
        if (type == char[].class) return text.toCharArray();
        throw unfit(type);
    }

    private static Object sequence(Object value, Type declared) {
        Class<?> type = raw(declared);
        Type item = declared instanceof GenericArrayType array ? array.getGenericComponentType()
                : type.isArray() ? type.getComponentType() : argument(declared, 0);
        if (type.isInstance(value) && (raw(item) == Object.class || raw(item).isPrimitive())) return value;
        List<Object> items = Encoder.items(value, Integer.MAX_VALUE);
        if (convertEach(items, item) && type.isInstance(value)) return value;
        if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), items.size());
            for (int i = 0; i < items.size(); i++) Array.set(array, i, items.get(i));
            return array;
        }
        if (value instanceof Set && type.isAssignableFrom(LinkedHashSet.class)) return new LinkedHashSet<>(items);
        if (type.isInstance(items)) return items;
        if (type == java.util.Iterator.class) return items.iterator();
        List<Collection<Object>> others = List.of(
                new LinkedList<>(), new ArrayDeque<>(), new Stack<>(), new LinkedHashSet<>(), new TreeSet<>(),
                new PriorityQueue<>());
        for (Collection<Object> other : others) {
            if (!type.isInstance(other)) continue;
            other.addAll(items);
            return other;
        }
        throw unfit(type);
    }

    private static Object map(Map<?, ?> value, Type declared) {
        List<Object> keys = new ArrayList<>(value.keySet()), values = new ArrayList<>(value.values());
        boolean same = convertEach(keys, argument(declared, 0)) & convertEach(values, argument(declared, 1));
        Class<?> type = raw(declared);
        if (same && type.isInstance(value)) return value;
        Map<Object, Object> map = type.isAssignableFrom(LinkedHashMap.class) ? new LinkedHashMap<>() : new TreeMap<>();
        if (!type.isInstance(map)) throw unfit(type);
        for (int i = 0; i < keys.size(); i++) map.put(keys.get(i), values.get(i));
        return map;
    }

    /** Converts each item in place, and returns whether all of them had the type already. */
    private static boolean convertEach(List<Object> items, Type type) {
        boolean same = true;
        for (int i = 0; i < items.size(); i++) same &= items.set(i, convert(items.get(i), type)) == items.get(i);
        return same;
    }

    /**
     * Converts the labels in a generic structure. A case builds `Node(1)` with an Integer before it is known that the
     * student's method takes a `Node<Long>`.
     */
    private static void relabel(Object root, Type label) {
        if (!List.of(Long.class, Double.class, Character.class, BigInteger.class).contains(label)) return;
        Map<Object, Object> seen = new IdentityHashMap<>();
        for (List<Object> pending = new ArrayList<>(List.of(root)); !pending.isEmpty(); ) {
            Object part = pending.remove(pending.size() - 1);
            if (part == null || seen.put(part, part) != null) continue;
            List<Object> items = Encoder.items(part, Integer.MAX_VALUE);
            if (items != null) pending.addAll(items);
            for (Field field : Classes.fields(part.getClass(), false)) {
                Object held = Classes.read(field, part);
                boolean isLabel = field.getGenericType() instanceof TypeVariable<?> variable
                        && variable == field.getDeclaringClass().getTypeParameters()[0];
                if (isLabel) Classes.write(field, part, convert(held, label));
                else pending.add(held);
            }
        }
    }

    static IllegalArgumentException unfit(Class<?> type) {
        return new IllegalArgumentException("the case's value does not fit the type " + type.getSimpleName());
    }
}
