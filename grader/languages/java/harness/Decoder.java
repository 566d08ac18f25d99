package grader_harness;

import java.lang.reflect.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/** Turns values in the encoding of model/wire.py into new Java values. */
final class Decoder {
    /** Throws IllegalArgumentException if the value does not fit the type that the student declared. */
    static Object decode(Object data, Type declared) {
        return Converter.convert(decode(data), declared);
    }

    static Object decode(Object data) {
        if (data instanceof Long number) return narrowest(BigInteger.valueOf(number));
        if (data instanceof List<?> items) {
            List<Object> list = new ArrayList<>();
            for (Object item : items) list.add(decode(item));
            return list;
        }
        if (!(data instanceof Map)) return data;
        Map.Entry<String, Object> tagged = Json.map(data).entrySet().iterator().next();
        Object content = tagged.getValue();
        return switch (tagged.getKey()) {
            case "int" -> narrowest(new BigInteger(((String) content).replace("0x", ""), 16));
            case "float" -> Double.valueOf(((String) content).replace("inf", "Infinity").replace("nan", "NaN"));
            case "tuple", "deque" -> decode(content);
            case "set", "frozenset" -> new LinkedHashSet<>(Json.list(decode(content)));
            case "dict" -> map(Json.list(decode(content)));
            default -> throw new IllegalArgumentException("Java has no type for a value of this case");
        };
    }

    static Map<Object, Object> map(List<?> pairs) {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (Object pair : pairs) map.put(Json.list(pair).get(0), Json.list(pair).get(1));
        return map;
    }

    static Object narrowest(BigInteger number) {
        if (number.bitLength() < Integer.SIZE) return number.intValue();
        return number.bitLength() < Long.SIZE ? (Object) number.longValue() : number;
    }
}
