package grader_harness;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;

/** The built-in functions that script.py lists, and the commonest methods of Python's lists, dicts and strings. */
final class Builtins {
    static Object call(String name, List<Object> arguments, Map<String, Object> keywords) {
        Object first = arguments.isEmpty() ? List.of() : arguments.get(0);
        return switch (name) {
            case "len" -> Protocols.length(first);
            case "bool" -> Protocols.isTrue(first);
            case "str" -> arguments.isEmpty() ? "" : Texts.str(first);
            case "repr" -> Texts.repr(first);
            case "hash" -> first.hashCode();
            case "list", "tuple" -> Protocols.list(first);
            case "set", "frozenset" -> new LinkedHashSet<>(Protocols.list(first));
            case "dict" -> dict(first);
            case "iter" -> Protocols.iterator(first);
            case "next" -> next((Iterator<?>) first, arguments);
            case "range" -> range(arguments);
            case "zip" -> zip(arguments);
            case "reversed" -> reversed(Protocols.list(first));
            case "sorted" -> sorted(Protocols.list(first), keywords);
            case "min" -> Collections.min(arguments.size() > 1 ? arguments : Protocols.list(first), order(keywords));
            case "max" -> Collections.max(arguments.size() > 1 ? arguments : Protocols.list(first), order(keywords));
            case "sum" -> Protocols.list(first).stream()
                    .reduce(arguments.size() > 1 ? arguments.get(1) : 0, (a, b) -> Operators.apply("Add", a, b));
            case "any" -> Protocols.list(first).stream().anyMatch(Protocols::isTrue);
            case "all" -> Protocols.list(first).stream().allMatch(Protocols::isTrue);
            case "abs" -> Operators.compare(first, 0) < 0 ? Operators.negative(first) : first;
            case "int" -> Decoder.narrowest(decimal(first).toBigInteger());
            case "float" -> first instanceof Number number ? number.doubleValue() : real(first.toString());
            case "round" -> round(first, arguments);
            case "isinstance" -> ((Class<?>) arguments.get(1)).isInstance(first);
            case "print" -> print(arguments, keywords);
            default -> throw new NoSuchFieldError("the case has not given `" + name + "` a value");
        };
    }

    /** Python's method of this name on a list, dict or string. Null if Java's own method is to be called. */
    @SuppressWarnings("unchecked")
    static Callable method(Object owner, String name) {
        if (owner instanceof Map<?, ?> map && !Classes.owns(owner.getClass())) {
            return switch (name) {
                case "keys" -> (arguments, keywords) -> Protocols.list(map);
                case "items" -> (arguments, keywords) -> zip(List.of(map.keySet(), map.values()));
                case "get" -> (arguments, keywords) -> Protocols.contains(map, arguments.get(0))
                        ? Protocols.item(map, arguments.get(0)) : arguments.size() > 1 ? arguments.get(1) : null;
                default -> null;
            };
        }
        if (Encoder.isText(owner)) {
            String text = owner.toString();
            return switch (name) {
                case "join" -> (arguments, keywords) -> Texts.join(text, Protocols.list(arguments.get(0)), false);
                case "upper" -> (arguments, keywords) -> text.toUpperCase();
                case "lower" -> (arguments, keywords) -> text.toLowerCase();
                case "splitlines" -> (arguments, keywords) -> Protocols.list(text.lines());
                case "split" -> (arguments, keywords) -> arguments.isEmpty()
                        ? Protocols.list(java.util.Arrays.stream(text.split("\\s+")).filter(word -> !word.isEmpty()))
                        : text.split(java.util.regex.Pattern.quote(arguments.get(0).toString()), -1);
                default -> null;
            };
        }
        if (!(owner instanceof Collection) || !Protocols.isSequence(owner)) return null;
        Collection<Object> items = (Collection<Object>) owner;
        return switch (name) {
            case "append" -> (arguments, keywords) -> nothing(items.add(arguments.get(0)));
            case "extend" -> (arguments, keywords) -> nothing(items.addAll(Protocols.list(arguments.get(0))));
            case "pop" -> !(items instanceof ArrayList<Object> list) ? null : (arguments, keywords) -> list.remove(
                    arguments.isEmpty() ? list.size() - 1 : Math.floorMod((Integer) arguments.get(0), list.size()));
            default -> null;
        };
    }

    private static Object nothing(Object ignored) {
        return null;
    }

    private static Object dict(Object from) {
        if (from instanceof Map<?, ?> map) return new LinkedHashMap<>(map);
        Map<Object, Object> map = new LinkedHashMap<>();
        for (Object pair : Protocols.list(from)) map.put(Protocols.item(pair, 0), Protocols.item(pair, 1));
        return map;
    }

    private static Object next(Iterator<?> iterator, List<Object> arguments) {
        if (iterator.hasNext()) return iterator.next();
        if (arguments.size() > 1) return arguments.get(1);
        throw new NoSuchElementException("the iterator has no more items");
    }

    private static List<Object> range(List<Object> arguments) {
        int[] limits = (int[]) Converter.convert(arguments, int[].class);
        int end = limits[Math.min(1, limits.length - 1)], step = limits.length > 2 ? limits[2] : 1;
        List<Object> numbers = new ArrayList<>();
        for (long n = limits.length > 1 ? limits[0] : 0; step > 0 ? n < end : n > end; n += step) numbers.add((int) n);
        return numbers;
    }

    /** It stops at the end of the shortest sequence, so the others may be endless. */
    private static List<Object> zip(List<Object> sequences) {
        List<Iterator<?>> iterators = new ArrayList<>();
        for (Object sequence : sequences) iterators.add(Protocols.iterator(sequence));
        for (List<Object> rows = new ArrayList<>(); ; Hooks.step()) {
            List<Object> row = new ArrayList<>();
            for (Iterator<?> each : iterators) {
                if (!each.hasNext()) return rows;
                row.add(each.next());
            }
            rows.add(row);
        }
    }

    private static List<Object> reversed(List<Object> items) {
        Collections.reverse(items);
        return items;
    }

    private static Comparator<Object> order(Map<String, Object> keywords) {
        if (keywords.get("key") instanceof Callable key) return Comparator.comparing(key::call, Operators::compare);
        return Operators::compare;
    }

    private static List<Object> sorted(List<Object> items, Map<String, Object> keywords) {
        items.sort(Protocols.isTrue(keywords.get("reverse")) ? order(keywords).reversed() : order(keywords));
        return items;
    }

    private static double real(String text) {
        return Double.parseDouble(text.replaceAll("inf(inity)?", "Infinity").replace("nan", "NaN"));
    }

    private static BigDecimal decimal(Object value) {
        if (Operators.isInteger(value)) return new BigDecimal(Operators.big(value));
        if (value instanceof Number real) return new BigDecimal(real.doubleValue());
        return new BigDecimal(value.toString().strip());
    }

    private static Object round(Object number, List<Object> arguments) {
        int digits = arguments.size() > 1 ? (Integer) arguments.get(1) : 0;
        BigDecimal rounded = decimal(number).setScale(digits, RoundingMode.HALF_EVEN);
        if (arguments.size() > 1 && !Operators.isInteger(number)) return rounded.doubleValue();
        return Decoder.narrowest(rounded.toBigInteger());
    }

    private static Object print(List<Object> arguments, Map<String, Object> keywords) {
        String separator = (String) keywords.getOrDefault("sep", " ");
        System.out.print(Texts.join(separator, arguments, false) + keywords.getOrDefault("end", "\n"));
        return null;
    }
}
