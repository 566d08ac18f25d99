package grader_harness;

import java.lang.reflect.Array;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** From the encoding of model/wire.py to the type that the student declared. */
final class Decoder {
    /** Throws IllegalArgumentException if the value does not fit. */
    static Object decode(Object data, Type declared) {
        Type raw = declared instanceof ParameterizedType generic ? generic.getRawType() : declared;
        Class<?> type = raw instanceof Class<?> plain ? plain : Object.class;
        Object value = data instanceof Map ? untagged(Json.map(data)) : data;
        if (value == null && !type.isPrimitive()) return null;
        if (value instanceof List<?> items) {
            if (type.isArray()) return array(items, type.getComponentType());
            Type item = declared instanceof ParameterizedType of ? of.getActualTypeArguments()[0] : Object.class;
            List<Object> list = new ArrayList<>();
            for (Object each : items) list.add(decode(each, item));
            value = list;
        } else if (value instanceof Number number) {
            if (type == double.class || type == Double.class) return number.doubleValue();
            if (type == float.class || type == Float.class) return number.floatValue();
            if (number instanceof Long whole) return whole(whole, type);
        } else if (value instanceof String text) {
            if ((type == char.class || type == Character.class) && text.length() == 1) return text.charAt(0);
            if (type == char[].class) return text.toCharArray();
        }
        if (type.isInstance(value) || (type == boolean.class && value instanceof Boolean)) return value;
        throw unfit(type);
    }

    private static Object untagged(Map<String, Object> tagged) {
        if (tagged.get("int") instanceof String hex) {
            BigInteger number = new BigInteger(hex.replace("0x", ""), 16);
            return number.bitLength() < Long.SIZE ? (Object) number.longValue() : number;
        }
        if (tagged.get("float") instanceof String name) {
            return Double.valueOf(name.replace("inf", "Infinity").replace("nan", "NaN"));
        }
        return tagged.getOrDefault("tuple", tagged);
    }

    private static Object array(List<?> items, Class<?> component) {
        Object array = Array.newInstance(component, items.size());
        for (int i = 0; i < items.size(); i++) Array.set(array, i, decode(items.get(i), component));
        return array;
    }

    private static Object whole(long number, Class<?> type) {
        if (number == (int) number && (type == int.class || type.isAssignableFrom(Integer.class))) return (int) number;
        if (type == long.class || type.isAssignableFrom(Long.class)) return number;
        if (number == (short) number && (type == short.class || type == Short.class)) return (short) number;
        if (number == (byte) number && (type == byte.class || type == Byte.class)) return (byte) number;
        if (type == BigInteger.class) return BigInteger.valueOf(number);
        throw unfit(type);
    }

    private static IllegalArgumentException unfit(Class<?> type) {
        return new IllegalArgumentException("the case's value does not fit the type " + type.getSimpleName());
    }
}
