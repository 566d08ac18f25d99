package grader_harness;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The case's values, which take the place of the student's own in the fields of those names. */
final class Given {
    /** The size to which the tables that `main` makes must grow. */
    final int leastSize;

    private final Map<String, Object> values, fields;
    private final List<?> arguments;
    private final Map<String, Object> held = new HashMap<>();

    /** The request's `fields` has, for each name that the source declares, its class's simple name and its own. */
    Given(Map<String, Object> request) {
        values = Json.map(request.get("globals"));
        fields = Json.map(request.get("fields"));
        arguments = Json.list(request.get("args"));
        leastSize = ((Long) request.getOrDefault("least_size", 0L)).intValue();
    }

    /** A copy of one of the call's arguments, or `original` if there is none that fits the type. */
    Object argument(int position, Class<?> type, Object original) {
        try {
            return position < arguments.size() ? Decoder.decode(arguments.get(position), type) : original;
        } catch (IllegalArgumentException unfit) {
            return original;
        }
    }

    /** A global's value as this type. An array is made only once, so that every field and alias shares it. */
    Object as(String name, Type type) {
        if (held.get(name) != null && held.get(name).getClass() == type) return held.get(name);
        Object value = Decoder.decode(values.get(name), type);
        held.putIfAbsent(name, value);
        return value;
    }

    Object held(String name) {
        return held.get(name);
    }

    /** Initialises the classes that hold the fields, since nothing may have used them yet. */
    void initialise(Classes classes) throws ClassNotFoundException {
        for (Class<?> type : classes.all()) {
            for (Object field : fields.values()) {
                if (type.getSimpleName().equals(Json.list(field).get(0))) Class.forName(type.getName(), true, classes);
            }
        }
    }

    /** Undoes what loading wrote into the arrays. */
    void restore() {
        for (String name : held.keySet()) {
            Object array = held.get(name);
            if (array == null || !array.getClass().isArray()) continue;
            copy(Decoder.decode(values.get(name), array.getClass()), array);
        }
    }

    private static void copy(Object from, Object to) {
        for (int i = 0; i < Array.getLength(from); i++) {
            Object fresh = Array.get(from, i), old = Array.get(to, i);
            boolean isRow = fresh != null && old != null && fresh.getClass().isArray();
            if (isRow && Array.getLength(fresh) == Array.getLength(old)) copy(fresh, old);
            else Array.set(to, i, fresh);
        }
    }

    /** For each type, the first of the case's globals that fits it. Null if a type has none. */
    Object[] fill(Class<?>[] types) {
        Object[] filled = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            for (String name : values.keySet()) {
                try {
                    if (filled[i] == null) filled[i] = as(name, types[i]);
                } catch (IllegalArgumentException unfit) {
                    // The next may fit.
                }
            }
            if (filled[i] == null) return null;
        }
        return filled;
    }

    /** Standard input for code that reads the case's data while loading: numbers, then rows, then arguments. */
    String asInput() {
        StringBuilder text = new StringBuilder();
        for (Object value : values.values()) if (!(value instanceof List)) type(value, text);
        for (Object value : values.values()) if (value instanceof List) type(value, text);
        for (Object value : arguments) type(value, text);
        return text.toString();
    }

    private static void type(Object value, StringBuilder text) {
        for (Object item : value instanceof List<?> list ? list : List.of(String.valueOf(value))) {
            if (item instanceof List) type(item, text);
            else text.append(item).append(' ');
        }
        if (text.length() > 0 && text.charAt(text.length() - 1) == ' ') text.setCharAt(text.length() - 1, '\n');
    }

    /** The values after the call, following the student's code if it put a new object in a field. */
    Map<String, Object> now(Classes classes, Object instance, Encoder encoder) {
        Map<String, Object> now = new HashMap<>(values);
        for (String name : held.keySet()) now.put(name, encoder.encode(held.get(name)));
        List<Field> candidates = classes.staticFields();
        if (instance != null) candidates.addAll(Classes.fields(instance.getClass(), false));
        for (Field field : candidates) {
            List<String> place = List.of(field.getDeclaringClass().getSimpleName(), field.getName());
            for (String name : fields.keySet()) {
                if (place.equals(fields.get(name))) now.put(name, encoder.encode(Classes.read(field, instance)));
            }
        }
        return now;
    }
}
