package grader_harness;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Lets a script's function be passed as a Java interface with one method, and the other way round. */
final class Functions {
    /** Whether it is a lambda, or an object of an anonymous class. */
    static boolean isFunction(Object value) {
        Class<?> type = value == null ? Object.class : Classes.namedType(value);
        return type.isSynthetic() || type.isAnonymousClass() || Proxy.isProxyClass(type);
    }

    static Object asInterface(Callable function, Type declared) {
        Class<?> type = Converter.raw(declared);
        if (abstractMethods(type).size() != 1) throw Converter.unfit(type);
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            if (method.getDeclaringClass() == Object.class) return method.invoke(function, arguments);
            if (method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, arguments);
            Object result = function.call(arguments == null ? List.of() : Arrays.asList(arguments), Map.of());
            Type returns = method.getGenericReturnType();
            if (returns == void.class) return null;
            if (returns == boolean.class) return Protocols.isTrue(result);
            // In `Function<T, R>` and its relatives, the result's type comes last.
            if (returns instanceof TypeVariable) returns = Converter.argument(declared, -1);
            return Converter.convert(result, returns);
        });
    }

    /** The methods by which an object that the student's code returned can be called as a function. */
    static List<Method> of(Object value) {
        List<Method> found = new ArrayList<>();
        for (Class<?> type : Members.ancestors(value.getClass())) {
            if (type.isInterface() && abstractMethods(type).size() == 1) found.addAll(abstractMethods(type));
        }
        return found;
    }

    private static List<Method> abstractMethods(Class<?> type) {
        List<Method> found = new ArrayList<>();
        for (Method method : type.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers()) && !method.getName().equals("equals")) found.add(method);
        }
        return found;
    }
}
