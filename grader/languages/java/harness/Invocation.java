package grader_harness;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs one case: loads the classes, calls the method, and says what happened. */
final class Invocation {
    final boolean isProgram;

    private final Map<String, Object> request;
    private final Classes classes;
    private final Monitor monitor;
    private final Given given;
    private final Streams streams;
    private Object[] arguments = {};
    private final Map<Class<?>, Object> instances = new HashMap<>();
    private Script script;
    private Object instance, value;
    private volatile Throwable failure;

    Invocation(Map<String, Object> setup, Map<String, Object> request, Channel channel) {
        this.request = request;
        isProgram = Json.list(request.get("function")).isEmpty();
        classes = new Classes(request);
        monitor = new Monitor(classes, Json.map(request.get("budget")));
        monitor.takeSnapshots(request.get("snapshots"));
        given = new Given(request);
        streams = new Streams((Long) setup.get("output_bytes"), request);
        if ("yes".equals(request.get("player"))) streams.player = channel;
        Hooks.attach(monitor, given, (Long) setup.get("seconds"));
        Chance.restart(0, request.get("draws"));
    }

    void run() {
        try {
            if (isProgram) runProgram();
            else if (request.containsKey("steps")) runScript();
            else callFunction();
        } catch (InvocationTargetException error) {
            fail(error.getCause());
        } catch (Throwable error) {
            fail(error);
        }
    }

    void fail(Throwable error) {
        if (failure == null) failure = error;
    }

    boolean stopped() {
        return failure != null || monitor.stop != null;
    }

    boolean ranOutOfMemory() {
        return failure instanceof OutOfMemoryError;
    }

    private void begin() {
        streams.restart((String) request.get("stdin"));
        monitor.standIn = Json.map(request.get("stand_in"));
        monitor.restart((Long) Json.map(request.get("budget")).get("steps"), (Boolean) request.get("traced"));
    }

    private void runProgram() throws ReflectiveOperationException {
        Method main = main();
        if (main == null) monitor.halt(Json.object("reason", "missing"));
        watch();
        begin();
        runMain(main);
    }

    private void runMain(Method main) throws ReflectiveOperationException {
        Object argv = Decoder.decode(request.get("argv"), String[].class);
        main.invoke(receiver(main), main.getParameterCount() == 0 ? new Object[0] : new Object[] {argv});
    }

    private Method main() throws ClassNotFoundException {
        for (Class<?> type : classes.all()) {
            for (Method method : type.getDeclaredMethods()) {
                List<Class<?>> parameters = List.of(method.getParameterTypes());
                boolean fits = parameters.isEmpty() || parameters.equals(List.of(String[].class));
                if (fits && method.getName().equals("main") && method.trySetAccessible()) return method;
            }
        }
        return null;
    }

    private void callFunction() throws ReflectiveOperationException, InterruptedException {
        Executable function = function();
        load(List.of(function.getDeclaringClass()));
        if (function instanceof Method method) instance = receiver(method);
        given.restore();
        watch();
        begin();
        if (function instanceof Method method) value = Protocols.drained(method.invoke(instance, arguments));
        else value = ((Constructor<?>) function).newInstance(arguments);
    }

    private void runScript() throws ReflectiveOperationException, InterruptedException {
        script = new Script(request, classes.all(), monitor, streams, this::instanceOf);
        load(script.owners());
        given.restore();
        watch();
        begin();
        value = Protocols.drained(script.run());
    }

    private void watch() {
        Object which = request.get("watch");
        if (which instanceof Long position) which = position < arguments.length ? arguments[position.intValue()] : null;
        else if (!Watched.EVERY_ARRAY.equals(which)) which = given.held((String) which);
        monitor.watched = new Watched(monitor, which);
    }

    private void load(List<Class<?>> owners) throws ClassNotFoundException, InterruptedException {
        streams.restart(given.asInput());
        monitor.load(Json.list(request.get("off_limits")));
        for (Class<?> owner : owners) Class.forName(owner.getName(), true, classes);
        given.initialise(classes);
        if ((Boolean) request.get("prepare")) prepare();
    }

    /** Runs `main` until it calls the graded method or fails, so that it sets up its tables. */
    private void prepare() throws ClassNotFoundException, InterruptedException {
        Method main = main();
        monitor.inMain = true;
        try {
            if (main != null) runMain(main);
        } catch (ReflectiveOperationException | LinkageError abandoned) {
            // Whatever `main` set up before it was stopped is kept.
        }
        Thread.interrupted();
        while (!Threads.GROUP.areIdle(false)) Thread.sleep(1);
        failure = null;
        monitor.load(Json.list(request.get("off_limits")));
    }

    /**
     * The graded method: of those with an accepted name that take the arguments, the one nearest to the stated types.
     */
    private Executable function() throws ClassNotFoundException {
        List<?> wanted = Json.list(request.get("args")), types = Json.list(request.get("parameters"));
        boolean named = false;
        for (Object name : Json.list(request.get("function"))) {
            Executable best = null;
            int bestFit = -1;
            for (Class<?> type : classes.all()) {
                for (Executable method : called(name, type)) {
                    named = true;
                    Object[] converted = converted(wanted, method.getGenericParameterTypes());
                    int fit = Modifier.isStatic(method.getModifiers()) ? 1 : 0;
                    for (int i = 0; converted != null && i < Math.min(converted.length, types.size()); i++) {
                        fit += method.getParameterTypes()[i].getSimpleName().equals(types.get(i)) ? 2 : 0;
                    }
                    if (converted == null || fit <= bestFit || !method.trySetAccessible()) continue;
                    best = method;
                    bestFit = fit;
                    arguments = converted;
                }
            }
            if (best != null) return best;
        }
        throw monitor.halt(Json.object("reason", named ? "signature" : "missing"));
    }

    /** What a call of this name may mean in a class: its methods, or its constructors if it has the name itself. */
    private static List<Executable> called(Object name, Class<?> type) {
        List<Executable> found = new ArrayList<>();
        for (Method method : type.getDeclaredMethods()) {
            if (method.getName().equals(name) && !Modifier.isAbstract(method.getModifiers())) found.add(method);
        }
        if (found.isEmpty() && type.getSimpleName().equals(name)) found.addAll(List.of(type.getDeclaredConstructors()));
        return found;
    }

    private static Object[] converted(List<?> values, Type[] types) {
        if (values.size() != types.length) return null;
        Object[] converted = new Object[types.length];
        try {
            for (int i = 0; i < types.length; i++) converted[i] = Decoder.decode(values.get(i), types[i]);
        } catch (IllegalArgumentException unfit) {
            return null;
        }
        return converted;
    }

    private Object receiver(Method method) {
        return Modifier.isStatic(method.getModifiers()) ? null : newInstance(method.getDeclaringClass());
    }

    private Object instanceOf(Class<?> type) {
        if (!instances.containsKey(type)) instances.put(type, newInstance(type));
        return instances.get(type);
    }

    /**
     * An object to call an instance method on: the one that `main` made, or a new one from the shortest constructor
     * that the case's globals can fill.
     */
    private Object newInstance(Class<?> type) {
        Constructor<?> best = null;
        for (Constructor<?> each : type.getDeclaredConstructors()) {
            boolean shorter = best == null || each.getParameterCount() < best.getParameterCount();
            if (shorter && given.fill(each.getParameterTypes()) != null && each.trySetAccessible()) best = each;
        }
        // One that `main` built from arguments holds its own data, not the case's.
        boolean asPrepared = best == null || best.getParameterCount() == 0;
        if (asPrepared && type.isInstance(monitor.prepared)) return monitor.prepared;
        if (best == null) throw monitor.halt(Json.object("reason", "signature"));
        return Overloads.invoke(best, null, given.fill(best.getParameterTypes()));
    }

    Map<String, Object> outcome() {
        Map<String, Object> stop = monitor.finish(), run = monitor.counts();
        if (stop == null && failure != null) stop = Failures.stopFor(failure);
        if (isProgram && stop != null && stop.get("reason").equals("exit")) stop = null;
        try {
            Encoder encoder = new Encoder();
            run.put("value", encoder.encode(isProgram && monitor.exitStatus != 0 ? (Object) monitor.exitStatus : value));
            run.put("args", encoder.encodeAll(script == null ? arguments : script.arguments));
            if (script != null) run.put("args_before", script.argumentsBefore);
            if (script != null) run.put("outcomes", script.outcomes);
            run.put("globals", stop == null || monitor.calls > 0 ? given.now(classes, instance, encoder) : Map.of());
        } catch (Encoder.TooLarge error) {
            stop = Json.object("reason", "output");
        }
        run.put("output", streams.printed(0));
        run.put("prompts", streams.prompts);
        if (isProgram) run.put("reads", streams.reads);
        run.put("draws", Fractions.noted());
        run.put("opening", streams.opening);
        run.put("stop", stop);
        return run;
    }
}
