package grader_harness;

import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Picks the method or constructor that a script's arguments fit best. */
final class Overloads {
    /** `given` has the arguments as the script holds them, `passed` as the method gets them. */
    record Choice(Executable target, List<Object> given, Object[] passed, int cost) {
        Object invoke(Object receiver) {
            return Overloads.invoke(target, receiver, passed);
        }
    }

    /** Throws what the student's code throws. */
    static Object invoke(Executable target, Object receiver, Object[] arguments) {
        try {
            if (target instanceof Method method) return method.invoke(receiver, arguments);
            return ((Constructor<?>) target).newInstance(arguments);
        } catch (InvocationTargetException error) {
            throw Overloads.<RuntimeException>unchecked(error.getCause());
        } catch (ReflectiveOperationException error) {
            throw new InstantiationError("`" + target.getDeclaringClass().getSimpleName() + "` is abstract");
        }
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> T unchecked(Throwable error) throws T {
        throw (T) error;
    }

    static Choice choose(List<? extends Executable> candidates, List<Object> arguments, Map<String, Object> keywords) {
        Choice best = null;
        for (Executable candidate : candidates) {
            List<Object> listed = withKeywords(candidate, arguments, keywords);
            if (listed == null || !candidate.trySetAccessible()) continue;
            best = better(best, fit(candidate, listed, 0));
            int fixed = candidate.getParameterCount() - 1;
            if (!candidate.isVarArgs() || listed.size() < fixed) continue;
            List<Object> packed = new ArrayList<>(listed.subList(0, fixed));
            packed.add(new ArrayList<>(listed.subList(fixed, listed.size())));
            best = better(best, fit(candidate, packed, 10));
        }
        if (best != null) return best;
        Executable first = candidates.get(0);
        String name = first instanceof Method ? first.getName() : first.getDeclaringClass().getSimpleName();
        List<String> shown = new ArrayList<>();
        for (Object argument : arguments) shown.add(Sketch.detailed(argument));
        for (String keyword : keywords.keySet()) shown.add(keyword + "=" + Sketch.detailed(keywords.get(keyword)));
        throw new NoSuchMethodError("no `" + name + "` takes the arguments (" + String.join(", ", shown) + ")");
    }

    private static Choice better(Choice one, Choice other) {
        return one == null || (other != null && other.cost < one.cost) ? other : one;
    }

    /** Puts keyword arguments in place by the parameters' names or, since a student may use other names, in order. */
    private static List<Object> withKeywords(Executable target, List<Object> arguments, Map<String, Object> keywords) {
        List<Object> listed = new ArrayList<>(arguments);
        List<String> unused = new ArrayList<>(keywords.keySet());
        Parameter[] parameters = target.getParameters();
        while (!unused.isEmpty()) {
            if (listed.size() >= parameters.length) return null;
            String next = unused.get(0);
            for (String name : unused) if (Members.means(name, parameters[listed.size()].getName())) next = name;
            unused.remove(next);
            listed.add(keywords.get(next));
        }
        return listed;
    }

    private static Choice fit(Executable target, List<Object> arguments, int cost) {
        Parameter[] parameters = target.getParameters();
        if (parameters.length != arguments.size()) return null;
        Object[] passed = new Object[parameters.length];
        for (int i = 0; i < passed.length; i++) {
            try {
                passed[i] = Converter.convert(arguments.get(i), parameters[i].getParameterizedType());
            } catch (IllegalArgumentException unfit) {
                return null;
            }
            cost += cost(arguments.get(i), parameters[i].getType());
        }
        return new Choice(target, arguments, passed, cost);
    }

    /** The cost of a conversion. It follows javac's order of preference, and is highest where javac would refuse. */
    private static int cost(Object value, Class<?> type) {
        if (value == null || value.getClass() == MethodType.methodType(type).wrap().returnType()) return 0;
        if (type == long.class || (type != Object.class && type.isInstance(value))) return 1;
        return type == double.class ? 2 : type == Object.class ? 3 : 4;
    }
}
