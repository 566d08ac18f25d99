package grader_harness;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Finds the field or method that a script means by a Python name. A Class as owner has only static members. */
final class Members {
    static boolean means(String scriptName, String javaName) {
        return javaName.equals(scriptName) || javaName.equals(camelCase(scriptName));
    }

    /** As in names.py, but without the underscores that mark a name as private. */
    static String camelCase(String name) {
        StringBuilder joined = new StringBuilder();
        for (String word : name.split("_")) {
            if (!word.isEmpty()) joined.append(joined.isEmpty() ? word : capitalised(word));
        }
        return joined.toString();
    }

    private static String capitalised(String word) {
        return word.isEmpty() ? word : Character.toUpperCase(word.charAt(0)) + word.substring(1);
    }

    /** The type itself, then its superclasses and interfaces. */
    static List<Class<?>> ancestors(Class<?> type) {
        List<Class<?>> all = new ArrayList<>(List.of(type));
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).getSuperclass() != null) all.add(all.get(i).getSuperclass());
            for (Class<?> each : all.get(i).getInterfaces()) if (!all.contains(each)) all.add(each);
        }
        return all;
    }

    private static Class<?> typeOf(Object owner, String name) {
        if (owner == null) throw new NullPointerException("the case needs `" + name + "` of a value that is null");
        return owner instanceof Class<?> type ? type : owner.getClass();
    }

    /** The methods of the first name that has any. A library's method is reached through a public type. */
    static List<Method> methods(Object owner, String... names) {
        List<Method> found = new ArrayList<>();
        for (String name : names) {
            for (Class<?> type : ancestors(typeOf(owner, name))) {
                for (Method method : type.getDeclaredMethods()) {
                    boolean usable = !(owner instanceof Class) || Modifier.isStatic(method.getModifiers());
                    if (usable && !method.isBridge() && means(name, method.getName()) && method.trySetAccessible()) {
                        found.add(method);
                    }
                }
            }
            if (!found.isEmpty()) break;
        }
        return found;
    }

    static boolean has(Object owner, String... names) {
        return !methods(owner, names).isEmpty();
    }

    /** Calls the method of the first name that exists. */
    static Object call(Object owner, List<Object> arguments, String... names) {
        List<Method> methods = methods(owner, names);
        if (methods.isEmpty()) throw new NoSuchMethodError(lacks(owner, "method", names[0]));
        return Overloads.choose(methods, arguments, Map.of()).invoke(owner);
    }

    static Field field(Object owner, String name) {
        for (Class<?> type : ancestors(typeOf(owner, name))) {
            for (Field field : Classes.owns(type) ? type.getDeclaredFields() : type.getFields()) {
                boolean isStatic = Modifier.isStatic(field.getModifiers());
                boolean named = means(name, field.getName()) || (isStatic && name.equalsIgnoreCase(field.getName()));
                if (named && (isStatic || !(owner instanceof Class)) && field.trySetAccessible()) return field;
            }
        }
        return null;
    }

    /** The names of the methods that stand for an attribute or a method of this name. */
    static String[] getters(String name) {
        return new String[] {name, "get_" + name, "is_" + name};
    }

    /** A list that holds the value of the field, getter or nested class. Null if there is none of that name. */
    static List<Object> attribute(Object owner, String name) {
        Field field = field(owner, name);
        if (field != null) return Collections.singletonList(Classes.read(field, owner));
        for (Method getter : methods(owner, getters(name))) {
            if (getter.getParameterCount() == 0) {
                return Collections.singletonList(Overloads.choose(List.of(getter), List.of(), Map.of()).invoke(owner));
            }
        }
        for (Class<?> nested : typeOf(owner, name).getDeclaredClasses()) {
            if (nested.getSimpleName().equals(name)) return List.of(nested);
        }
        return null;
    }

    static void set(Object owner, String name, Object value) {
        Field field = field(owner, name);
        if (has(owner, "set_" + name)) call(owner, Collections.singletonList(value), "set_" + name);
        else if (field == null) throw new NoSuchFieldError(lacks(owner, "field", name));
        else Classes.write(field, owner, Converter.convert(value, field.getGenericType()));
    }

    static String lacks(Object owner, String what, String name) {
        return "`" + typeOf(owner, name).getSimpleName() + "` has no " + what + " `" + camelCase(name) + "`";
    }
}
