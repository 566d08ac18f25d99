package grader_harness;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads and writes JSON, which the JDK cannot. It reads only what the grader writes: valid, with no white space. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    static Map<String, Object> read(String line) {
        return map(new Json(line).value());
    }

    @SuppressWarnings("unchecked")
    static Map<String, Object> map(Object value) {
        return (Map<String, Object>) value;
    }

    static List<?> list(Object value) {
        return (List<?>) value;
    }

    static Map<String, Object> object(Object... keysAndValues) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) map.put((String) keysAndValues[i], keysAndValues[i + 1]);
        return map;
    }

    private boolean take(String token) {
        boolean found = text.startsWith(token, at);
        if (found) at += token.length();
        return found;
    }

    private Object value() {
        if (take("null")) return null;
        if (take("true")) return true;
        if (take("false")) return false;
        if (take("\"")) return string();
        if (take("[")) {
            List<Object> list = new ArrayList<>();
            for (; !take("]"); take(",")) list.add(value());
            return list;
        }
        if (take("{")) {
            Map<String, Object> map = object();
            for (; !take("}"); take(",")) {
                String key = (String) value();
                take(":");
                map.put(key, value());
            }
            return map;
        }
        int start = at;
        boolean whole = true;
        for (; ",]}".indexOf(text.charAt(at)) < 0; at++) whole &= ".eE".indexOf(text.charAt(at)) < 0;
        String number = text.substring(start, at);
        return whole ? (Object) Long.valueOf(number) : (Object) Double.valueOf(number);
    }

    private String string() {
        String plain = text.substring(at, text.indexOf('"', at));
        if (plain.indexOf('\\') < 0) {
            at += plain.length() + 1;
            return plain;
        }
        StringBuilder out = new StringBuilder();
        for (char c; (c = text.charAt(at++)) != '"'; out.append(c)) {
            if (c != '\\') continue;
            c = text.charAt(at++);
            if (c == 'u') c = (char) Integer.parseInt(text, at, at += 4, 16);
            else if ("bfnrt".indexOf(c) >= 0) c = "\b\f\n\r\t".charAt("bfnrt".indexOf(c));
        }
        return out.toString();
    }

    static StringBuilder write(Object value, StringBuilder out) {
        if (value instanceof String string) return quote(string, out);
        if (value instanceof List<?> list) return write(list.toArray(), out);
        if (value instanceof Object[] items) {
            out.append('[');
            for (int i = 0; i < items.length; i++) write(items[i], i == 0 ? out : out.append(','));
            return out.append(']');
        }
        if (value instanceof Map<?, ?> map) {
            int start = out.append('{').length();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                if (out.length() > start) out.append(',');
                write(entry.getValue(), write(entry.getKey(), out).append(':'));
            }
            return out.append('}');
        }
        return out.append(value);
    }

    private static StringBuilder quote(String string, StringBuilder out) {
        out.append('"');
        for (char c : string.toCharArray()) {
            if (c < ' ') out.append(c < 16 ? "\\u000" : "\\u00").append(Integer.toHexString(c));
            else (c == '"' || c == '\\' ? out.append('\\') : out).append(c);
        }
        return out.append('"');
    }
}
