package grader_harness;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Python's operators on Java's values. On objects they call `equals`, `compareTo`, `add` and the like. */
final class Operators {
    private static final Map<String, String[]> METHODS = Map.of(
            "Add", new String[] {"plus", "add"}, "Sub", new String[] {"minus", "subtract", "sub"},
            "Mult", new String[] {"times", "multiply", "mul"}, "Div", new String[] {"divided_by", "divide", "div"},
            "FloorDiv", new String[] {"divided_by", "divide", "div"}, "Mod", new String[] {"mod", "remainder"},
            "Pow", new String[] {"pow", "power"});

    /** The operator has the name of its class in Python's `ast`. */
    static Object apply(String operator, Object left, Object right) {
        return switch (operator) {
            case "Eq" -> equal(left, right);
            case "NotEq" -> !equal(left, right);
            case "Is" -> same(left, right);
            case "IsNot" -> !same(left, right);
            case "In" -> Protocols.contains(right, left);
            case "NotIn" -> !Protocols.contains(right, left);
            case "Lt" -> compare(left, right) < 0;
            case "LtE" -> compare(left, right) <= 0;
            case "Gt" -> compare(left, right) > 0;
            case "GtE" -> compare(left, right) >= 0;
            default -> arithmetic(operator, left, right);
        };
    }

    static Object negative(Object value) {
        if (value instanceof Number) return arithmetic("Mult", -1, value);
        return Members.call(value, List.of(), "negate", "neg");
    }

    private static boolean same(Object left, Object right) {
        return left == right || ((left instanceof Boolean || left instanceof Number) && left.equals(right));
    }

    static boolean equal(Object left, Object right) {
        if (left == null || right == null) return left == right;
        if (Classes.owns(left.getClass())) return left.equals(right);
        if (left instanceof Number && right instanceof Number) return compare(left, right) == 0;
        if (Encoder.isText(left) && Encoder.isText(right)) return left.toString().equals(right.toString());
        if ((left instanceof Map && right instanceof Map) || (left instanceof Set && right instanceof Set)) {
            for (Object key : Protocols.list(left)) {
                if (!Protocols.contains(right, key)) return false;
                if (left instanceof Map<?, ?> map && !equal(map.get(key), Protocols.item(right, key))) return false;
            }
            return Protocols.length(left) == Protocols.length(right);
        }
        if (!Protocols.isSequence(left) || !Protocols.isSequence(right)) return left.equals(right);
        List<Object> lefts = Protocols.list(left), rights = Protocols.list(right);
        for (int i = 0; i < Math.min(lefts.size(), rights.size()); i++) {
            if (!equal(lefts.get(i), rights.get(i))) return false;
        }
        return lefts.size() == rights.size();
    }

    static int compare(Object left, Object right) {
        if (isInteger(left) && isInteger(right)) return big(left).compareTo(big(right));
        if (left instanceof Number one && right instanceof Number other) {
            return Double.compare(one.doubleValue() + 0.0, other.doubleValue() + 0.0); // adding 0 turns -0.0 into 0.0
        }
        if (Encoder.isText(left) && Encoder.isText(right)) return left.toString().compareTo(right.toString());
        if (!Protocols.isSequence(left) || !Protocols.isSequence(right)) {
            return (Integer) Members.call(left, Collections.singletonList(right), "compare_to");
        }
        List<Object> lefts = Protocols.list(left), rights = Protocols.list(right);
        for (int i = 0; i < Math.min(lefts.size(), rights.size()); i++) {
            if (!equal(lefts.get(i), rights.get(i))) return compare(lefts.get(i), rights.get(i));
        }
        return lefts.size() - rights.size();
    }

    static boolean isInteger(Object value) {
        return Encoder.isWhole(value) || value instanceof BigInteger || value instanceof Boolean;
    }

    static BigInteger big(Object value) {
        if (value instanceof Boolean truth) return truth ? BigInteger.ONE : BigInteger.ZERO;
        return value instanceof BigInteger big ? big : BigInteger.valueOf(((Number) value).longValue());
    }

    private static Object arithmetic(String operator, Object left, Object right) {
        boolean whole = isInteger(left) && isInteger(right) && !operator.equals("Div");
        if (whole && (!operator.equals("Pow") || big(right).signum() >= 0)) {
            return Decoder.narrowest(onIntegers(operator, big(left), big(right)));
        }
        if (left instanceof Number one && right instanceof Number other) {
            return onReals(operator, one.doubleValue(), other.doubleValue());
        }
        if (operator.equals("Mult") && isInteger(left) && !isInteger(right)) return arithmetic(operator, right, left);
        boolean joins = operator.equals("Add") || operator.equals("Mult");
        if (!joins || !(Encoder.isText(left) || Protocols.isSequence(left))) {
            return Members.call(left, Collections.singletonList(right), METHODS.get(operator));
        }
        List<Object> items = new ArrayList<>();
        for (Object part : operator.equals("Add") ? List.of(left, right) : repeated(left, right)) {
            items.addAll(Protocols.list(part));
        }
        return Encoder.isText(left) ? Texts.join("", items, false) : items;
    }

    private static List<Object> repeated(Object value, Object times) {
        return Collections.nCopies(Math.max(0, big(times).intValueExact()), value);
    }

    private static BigInteger onIntegers(String operator, BigInteger left, BigInteger right) {
        return switch (operator) {
            case "Add" -> left.add(right);
            case "Sub" -> left.subtract(right);
            case "Mult" -> left.multiply(right);
            case "Pow" -> left.pow(right.intValueExact());
            case "Mod" -> right.signum() < 0 ? left.negate().mod(right.negate()).negate() : left.mod(right);
            default -> left.subtract(onIntegers("Mod", left, right)).divide(right);
        };
    }

    private static double onReals(String operator, double left, double right) {
        return switch (operator) {
            case "Add" -> left + right;
            case "Sub" -> left - right;
            case "Mult" -> left * right;
            case "Pow" -> Math.pow(left, right);
            case "Mod" -> left - right * Math.floor(left / right);
            case "Div" -> left / right;
            default -> Math.floor(left / right);
        };
    }
}
