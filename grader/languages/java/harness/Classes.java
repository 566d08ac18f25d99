package grader_harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Loads the student's classes. Each call gets a new loader, and so fresh static fields. */
final class Classes extends ClassLoader {
    static final String NAME = "submission";
    private static final String HARNESS = "grader_harness.";
    /** The loader of the call under way. A frame of a stack trace has only its class's name. */
    private static volatile Classes current;

    /** In a replay, the student's classes whose static fields are set, in that order. */
    final List<Class<?>> initialised = new CopyOnWriteArrayList<>();

    private final Map<String, String> encoded = new LinkedHashMap<>();
    private final Map<String, Integer> offsets = new LinkedHashMap<>();
    /** The lines from here on are those of given files and tests. */
    private final long end;
    private Boolean expectOverflow;

    /** Each row of the request's `classes` has a name, the bytes, and what is added to the lines of its file. */
    Classes(Map<String, Object> request) {
        super(NAME, Classes.class.getClassLoader());
        for (Object each : Json.list(request.get("classes"))) {
            List<?> row = Json.list(each);
            encoded.put((String) row.get(0), (String) row.get(1));
            offsets.put((String) row.get(0), ((Long) row.get(2)).intValue());
        }
        end = (Long) request.get("end");
        current = this;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.startsWith(HARNESS) && isPrying(name)) Hooks.monitor().haltHere("tampering");
        if (!encoded.containsKey(name)) return super.loadClass(name, resolve);
        synchronized (this) {
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            byte[] bytes = Base64.getDecoder().decode(encoded.get(name));
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    /** A build copies resources from beside the sources, so one may lie under any folder of the project. */
    @Override
    protected URL findResource(String name) {
        try (Stream<Path> paths = Files.walk(Path.of("").toAbsolutePath())) {
            Path found = paths.filter(path -> path.endsWith(name))
                    .min(Comparator.comparing(Path::getNameCount).thenComparing(Comparator.naturalOrder()))
                    .orElse(null);
            return found == null ? null : found.toUri().toURL();
        } catch (IOException | UncheckedIOException | InvalidPathException error) {
            return null;
        }
    }

    /** Whether the student's code asks for a class of the harness that neither rewriting nor a stack trace gave it. */
    private boolean isPrying(String name) {
        if (List.of("Hooks", "Chance", "LocalRandom").contains(name.substring(HARNESS.length()))) return false;
        StackTraceElement[] stack = new Throwable().getStackTrace();
        for (StackTraceElement frame : stack) if (frame.getClassName().equals(name)) return false;
        for (StackTraceElement frame : stack) {
            if (NAME.equals(frame.getClassLoaderName())) return isOwn(frame.getClassName());
        }
        return false;
    }

    /** Whether the work or the tests name StackOverflowError, and so may be ready for one. */
    boolean expectOverflow() {
        if (expectOverflow == null) {
            expectOverflow = false;
            for (String code : encoded.values()) {
                String bytes = new String(Base64.getDecoder().decode(code), StandardCharsets.ISO_8859_1);
                expectOverflow |= bytes.contains("java/lang/StackOverflowError");
            }
        }
        return expectOverflow;
    }

    /** Whether the student wrote this class. */
    boolean isOwn(String name) {
        return offsets.containsKey(name) && offsets.get(name) < end;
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

    /** A frame's line, with its file's offset. It is 0 in the JDK, a library or the harness. */
    static int line(StackTraceElement frame) {
        if (!NAME.equals(frame.getClassLoaderName()) || frame.getLineNumber() < 1) return 0;
        return frame.getLineNumber() + current.offsets.getOrDefault(frame.getClassName(), (int) current.end);
    }

    /** The line, or null if it is in none of the student's files. */
    static Integer ownLine(int line) {
        return 0 < line && line < current.end ? line : null;
    }
}
