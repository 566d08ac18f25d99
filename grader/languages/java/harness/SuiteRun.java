package grader_harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One run of JUnit, or one listing of its tests. JUnit waits in our listener until the grader asks for the next test.
 *
 * <p>The run is cut into turns. A turn ends when something starts after a test has ended, so it holds one test, the
 * set-up before it and the teardown after it. The request that brings the plan is answered as soon as JUnit is ready,
 * so that no test pays for its start.
 */
final class SuiteRun implements Driver.Listener {
    private static final Map<String, Object> NO_CALL = Json.object(
            "globals", Map.of(), "fields", Map.of(), "args", List.of(), "whole_output", false, "polls", true);

    private record Ending(boolean skipped, Throwable error) {}

    private final Channel channel;
    private final Map<String, Object> setup, suite;
    private final Classes classes;
    private final Streams streams;
    private final Verdicts verdicts;
    private final boolean isListing;
    /** The grader's id for each of the current driver's. */
    private final Map<String, String> ids = new HashMap<>();
    private final Map<String, Ending> turn = new LinkedHashMap<>();
    private final Map<String, Map<String, Object>> replies = new HashMap<>();
    private Map<String, Object> request;
    private Monitor monitor;

    SuiteRun(Channel channel, Map<String, Object> setup, Map<String, Object> suite, Map<String, Object> request) {
        this.channel = channel;
        this.setup = setup;
        this.suite = suite;
        this.request = request;
        isListing = request.get("plan") == null;
        classes = new Classes(suite);
        Thread.currentThread().setContextClassLoader(classes);
        streams = new Streams((Long) setup.get("output_bytes"), NO_CALL);
        verdicts = new Verdicts(classes, Json.map(suite.get("sources")));
        beginTurn();
    }

    /** Answers every request that belongs to this run, and returns the first that does not. */
    Map<String, Object> serve() throws IOException {
        if (isListing) {
            channel.reply(listing(), true);
            return channel.request();
        }
        List<?> plan = Json.list(request.get("plan"));
        for (Object driver : Json.list(suite.get("drivers"))) run((String) driver, plan);
        endTurn();
        sayReady();
        for (Object id : plan) replies.putIfAbsent((String) id, Json.object("value", List.of("missing")));
        answer();
        return request;
    }

    private Driver driver(String name) throws ReflectiveOperationException {
        return (Driver) classes.loadClass(name).getConstructor().newInstance();
    }

    private Map<String, Object> listing() {
        Map<String, Object> run;
        try {
            List<Class<?>> types = new ArrayList<>();
            for (Object name : Json.list(suite.get("test_classes"))) types.add(classes.loadClass((String) name));
            List<Object> rows = new ArrayList<>();
            for (Object driver : Json.list(suite.get("drivers"))) {
                for (Driver.Test test : driver((String) driver).list(types, this)) {
                    rows.add(verdicts.row(driver + " " + test.type().getName() + " " + test.id(), test));
                }
            }
            run = Json.object("value", rows);
        } catch (Throwable error) {
            run = verdicts.failure(error);
            run.putIfAbsent("stop", Json.object("reason", "exception"));
        }
        return run;
    }

    private void run(String driver, List<?> plan) {
        Map<String, Class<?>> chosen = new LinkedHashMap<>();
        ids.clear();
        try {
            for (Object id : plan) {
                String[] parts = ((String) id).split(" ", 3);
                if (!parts[0].equals(driver)) continue;
                if (Json.list(suite.get("test_classes")).contains(parts[1])) {
                    chosen.put(parts[2], classes.loadClass(parts[1]));
                    ids.put(parts[2], (String) id);
                } else {
                    replies.put((String) id, Json.object("value", List.of("missing")));
                }
            }
            if (!chosen.isEmpty()) driver(driver).run(chosen, this);
        } catch (OutOfMemoryError error) {
            throw error;
        } catch (Throwable error) {
            groupEnded(chosen.keySet(), false, error);
        }
    }

    @Override
    public synchronized void starting() {
        if (isListing) {
            beginTurn();
            return;
        }
        try {
            if (turn.isEmpty() && request.get("plan") == null) return;
            endTurn();
            sayReady();
            answer();
            beginTurn();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    @Override
    public synchronized void ended(String id, boolean skipped, Throwable error) {
        if (!isListing) turn.put(ids.getOrDefault(id, ""), new Ending(skipped, error));
    }

    /** The group's outcome stands for its tests that did not run. If all did, a failure counts for the last. */
    @Override
    public synchronized void groupEnded(Collection<String> members, boolean skipped, Throwable error) {
        boolean allRan = true;
        for (String member : members) {
            String id = ids.get(member);
            if (turn.containsKey(id) || replies.containsKey(id)) continue;
            allRan = false;
            if (skipped || error != null) turn.put(id, new Ending(skipped, error));
            else replies.put(id, Json.object("value", List.of("missing")));
        }
        if (allRan && error != null) turn.replaceAll((id, old) -> old.error() == null ? new Ending(false, error) : old);
    }

    private void sayReady() throws IOException {
        if (request.get("plan") == null) return;
        channel.reply(Json.object(), true);
        request = channel.request();
    }

    /** Replies for as long as the grader asks for tests that have ended. */
    private void answer() throws IOException {
        while (request.get("plan") == null && replies.containsKey(request.get("test"))) {
            Map<String, Object> run = replies.put((String) request.get("test"), Map.of());
            Map<String, Object> stop = Json.map(run.get("stop"));
            // A thread that a stopped test left running would count its steps for the next test.
            channel.reply(run, stop == null || (!stop.get("reason").equals("memory") && !othersRun()));
            request = channel.request();
        }
    }

    private void beginTurn() {
        monitor = newMonitor((Boolean) request.get("traced"));
        monitor.standIn = Json.map(request.get("stand_in"));
        streams.restart("");
        Hooks.patience = (Long) suite.get("patience");
        Chance.restart(request.get("test").hashCode(), null);
    }

    private Monitor newMonitor(boolean traced) {
        Map<String, Object> budget = Json.map(request.get("budget"));
        Monitor fresh = new Monitor(classes, budget);
        if (traced) fresh.takeSnapshots(request.get("snapshots"));
        fresh.restart((Long) budget.get("steps"), traced);
        Hooks.attach(fresh, new Given(NO_CALL), (Long) setup.get("seconds"));
        return fresh;
    }

    private void endTurn() {
        Thread.interrupted();
        long paused = (Long) suite.get("patience") - Hooks.patience;
        Map<String, Map<String, Object>> runs = new HashMap<>();
        for (String id : turn.keySet()) {
            Ending ending = turn.get(id);
            if (ending.error() != null) runs.put(id, verdicts.failure(ending.error()));
            else runs.put(id, Json.object("value", ending.skipped() ? List.of("skipped") : List.of("passed", paused)));
        }
        String output = streams.printed(0);
        // Threads that the tests keep on purpose, such as a server's, go on under another monitor.
        if (monitor.stop == null) newMonitor(false);
        Map<String, Object> stop = monitor.finish(), counts = monitor.counts();
        Map<String, Object> refusal = stop == null ? verdicts.ofEquals(monitor.compared.values()) : null;
        for (String id : runs.keySet()) {
            Map<String, Object> run = runs.get(id);
            if (refusal != null && turn.get(id).error() == null) run.putAll(refusal);
            if (stop != null) run.put("stop", stop);
            run.putAll(counts);
            run.put("output", output);
        }
        replies.putAll(runs);
        turn.clear();
    }

    private static boolean othersRun() {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(each -> each.getKey() != Thread.currentThread())
                .anyMatch(each -> Arrays.stream(each.getValue()).anyMatch(frame -> Classes.line(frame) > 0));
    }
}
