package grader_harness;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Loads the student's classes. Each call gets a new loader, and so fresh static fields. */
final class Classes extends ClassLoader {
    static final String NAME = "submission";
    /** These two have the same values as in syntax.py. */
    private static final String MAIN_FILE = "Submission.java";
    private static final int HELPER_LINES = 1_000_000;

    private final Map<String, String> encoded = new LinkedHashMap<>();

    Classes(List<?> namesAndBytes) {
        super(NAME, Classes.class.getClassLoader());
        for (Object pair : namesAndBytes) encoded.put((String) Json.list(pair).get(0), (String) Json.list(pair).get(1));
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!encoded.containsKey(name)) return super.loadClass(name, resolve);
        synchronized (this) {
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            byte[] bytes = Base64.getDecoder().decode(encoded.get(name));
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    /** Every class of the student's, loaded but not initialised. */
    List<Class<?>> all() throws ClassNotFoundException {
        List<Class<?>> all = new ArrayList<>();
        for (String name : encoded.keySet()) all.add(loadClass(name));
        return all;
    }

    List<Field> staticFields() {
        List<Field> found = new ArrayList<>();
        for (String name : encoded.keySet()) {
            Class<?> type = findLoadedClass(name);
            if (type != null) found.addAll(fields(type, true));
        }
        return found;
    }

    static boolean owns(Class<?> type) {
        return type != null && type.getClassLoader() instanceof Classes;
    }

    static List<Field> fields(Class<?> type, boolean statics) {
        List<Field> found = new ArrayList<>();
        for (; owns(type); type = statics ? null : type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) == statics && field.trySetAccessible()) found.add(field);
            }
        }
        return found;
    }

    /** The instance fields of a class, with those of its superclasses first. */
    static List<Field> attributes(Class<?> type) {
        List<Field> found = owns(type) ? attributes(type.getSuperclass()) : new ArrayList<>();
        for (Field field : fields(type, false)) {
            if (field.getDeclaringClass() == type && !field.isSynthetic()) found.add(field);
        }
        return found;
    }

    /** A constant of an enum may have a nameless class of its own. */
    static Class<?> namedType(Object value) {
        return value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass();
    }

    static void write(Field field, Object owner, Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException error) {
            throw new IllegalAccessError("`" + field.getName() + "` is final");
        }
    }

    static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException | LinkageError error) { // its class failed to initialise
            return null;
        }
    }

    /** A frame's line. It is 0 outside the student's files, and has HELPER_LINES added in a helper file. */
    static int line(StackTraceElement frame) {
        if (!NAME.equals(frame.getClassLoaderName()) || frame.getLineNumber() < 1) return 0;
        return frame.getLineNumber() + (MAIN_FILE.equals(frame.getFileName()) ? 0 : HELPER_LINES);
    }

    static Integer inMainFile(int line) {
        return 0 < line && line < HELPER_LINES ? line : null;
    }
}
