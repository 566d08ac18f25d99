package grader_harness;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Runs a case's own code, step by step, under the same budgets as the student's. */
final class Script {
    final List<Object> outcomes = new ArrayList<>();
    /** The arguments of the first call into the submission, and their encoding from before that call. */
    Object[] arguments = {};
    Object argumentsBefore = List.of();

    private final Map<String, Object> request, needs;
    private final List<Class<?>> types;
    private final Monitor monitor;
    private final Streams streams;
    private final Function<Class<?>, Object> instances;
    private final Evaluator evaluator = new Evaluator(this);
    private final Map<String, Object> variables = new HashMap<>();
    private final List<Executable> graded = new ArrayList<>();
    private boolean entered;

    Script(
            Map<String, Object> request,
            List<Class<?>> types,
            Monitor monitor,
            Streams streams,
            Function<Class<?>, Object> instances) {
        this.request = request;
        this.types = types;
        this.monitor = monitor;
        this.streams = streams;
        this.instances = instances;
        needs = Json.map(request.get("spellings"));
    }

    /** The classes that declare what the script needs. Stops the run if something is missing. */
    List<Class<?>> owners() {
        List<Class<?>> owners = new ArrayList<>();
        for (Object name : Json.list(request.get("needs"))) {
            Object found = declaration((String) name);
            if (found == null) throw monitor.halt(Json.object("reason", "missing", "message", name));
            if (found instanceof Field field) owners.add(field.getDeclaringClass());
            if (found instanceof Class<?> type) {
                owners.add(type);
                graded.addAll(List.of(type.getDeclaredConstructors()));
            } else if (found instanceof List<?> methods) {
                owners.add(((Method) methods.get(0)).getDeclaringClass());
                for (Object method : methods) graded.add((Method) method);
            }
        }
        return owners;
    }

    Object run() {
        if ((Boolean) request.get("builds_input")) monitor.setRecording(false); // which is not the student's work
        Object value = null;
        for (Object step : Json.list(request.get("steps"))) {
            if ((Boolean) request.get("stepwise")) report(step);
            else value = evaluator.value(step, variables);
        }
        return value;
    }

    private void report(Object step) {
        int start = streams.printedBytes();
        Map<String, Object> stop = null;
        Object value = null;
        try {
            value = evaluator.value(step, variables);
            if (value != null) variables.put("_", value);
            value = Protocols.drained(value);
        } catch (Throwable error) {
            stop = monitor.stop == null ? Failures.stopFor(error) : null;
            if (stop == null || !stop.get("reason").equals("exception")) throw error;
            value = null;
        }
        outcomes.add(Json.object("value", new Encoder().encode(value), "output", streams.printed(start), "stop", stop));
    }

    void aboutToCall(Executable target, Object[] passed) {
        if (entered || !graded.contains(target)) return;
        entered = true;
        if (!(Boolean) request.get("stepwise")) {
            arguments = passed;
            argumentsBefore = new Encoder().encodeAll(passed);
        }
        if ((Boolean) request.get("builds_input")) monitor.startCounting((Boolean) request.get("traced"));
    }

    Object instanceOf(Class<?> type) {
        return instances.apply(type);
    }

    /** The value of a name that the script has not assigned to. */
    Object lookUp(String name) {
        Object found = declaration(name);
        if (found instanceof Field field) return Classes.read(field, null);
        if (found instanceof List<?> methods) {
            return evaluator.function(methods.stream().map(Method.class::cast).toList(), null);
        }
        if (found != null) return found;
        Map<String, Object> globals = Json.map(request.get("globals"));
        if (globals.containsKey(name)) return Decoder.decode(globals.get(name));
        return (Callable) (arguments, keywords) -> Builtins.call(name, arguments, keywords);
    }

    /**
     * What a name stands for: a class, a list of methods, a field or null. The student's code is searched only for the
     * names that the case needs.
     */
    private Object declaration(String name) {
        List<?> given = Json.list(request.get("given_classes"));
        List<Class<?>> visible = new ArrayList<>();
        for (Class<?> type : types) {
            boolean isGiven = given.contains(type.getNestHost().getSimpleName());
            if ((isGiven || needs.containsKey(name)) && !type.isAnonymousClass()) visible.add(type);
        }
        for (Object spelling : Json.list(needs.getOrDefault(name, List.of(name, Members.camelCase(name))))) {
            List<Method> statics = new ArrayList<>(), others = new ArrayList<>();
            Field variable = null;
            for (Class<?> type : visible) {
                if (type.getSimpleName().equals(spelling)) return type;
                for (Method method : type.getDeclaredMethods()) {
                    if (!method.getName().equals(spelling) || Modifier.isAbstract(method.getModifiers())) continue;
                    if (Modifier.isStatic(method.getModifiers())) statics.add(method);
                    else if (needs.containsKey(name)) others.add(method);
                }
                for (Field field : Classes.fields(type, true)) {
                    if (variable == null && field.getName().equals(spelling)) variable = field;
                }
            }
            if (!statics.isEmpty() || !others.isEmpty()) return statics.isEmpty() ? others : statics;
            if (variable != null) return variable;
        }
        return null;
    }
}
