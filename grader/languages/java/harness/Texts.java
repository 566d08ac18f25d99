package grader_harness;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A script's `str` and `repr`. Plain data is written as Python writes it; an object, by its own `toString`. */
final class Texts {
    static String str(Object value) {
        return Encoder.isText(value) ? value.toString() : repr(value);
    }

    static String repr(Object value) {
        if (value == null) return "None";
        if (value instanceof Boolean truth) return truth ? "True" : "False";
        if (Encoder.isText(value)) return quoted(value.toString());
        if (value instanceof Double real && Double.isFinite(real) && Math.abs(real) >= 1e-4 && Math.abs(real) < 1e16) {
            String plain = BigDecimal.valueOf(real).stripTrailingZeros().toPlainString();
            return plain.contains(".") ? plain : plain + ".0";
        }
        if (value instanceof Map<?, ?> map && !Classes.owns(value.getClass())) {
            List<Object> pairs = new ArrayList<>();
            for (Object key : map.keySet()) pairs.add(repr(key) + ": " + repr(map.get(key)));
            return "{" + join(", ", pairs, false) + "}";
        }
        if (!Protocols.isSequence(value)) return value.toString();
        String items = join(", ", Protocols.list(value), true);
        return value instanceof Set ? (items.isEmpty() ? "set()" : "{" + items + "}") : "[" + items + "]";
    }

    static String join(String separator, List<Object> items, boolean quoting) {
        List<String> texts = new ArrayList<>();
        for (Object item : items) texts.add(quoting ? repr(item) : str(item));
        return String.join(separator, texts);
    }

    private static String quoted(String text) {
        String mark = text.contains("'") && !text.contains("\"") ? "\"" : "'";
        String escaped = text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t");
        return mark + escaped.replace(mark, "\\" + mark) + mark;
    }
}
