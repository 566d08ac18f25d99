package grader_harness;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts the moments of a run, and records those that were asked for. stepping.py inserts the calls. */
final class Snapshots {
    private static final int FRAMES = 12, VALUES = 100_000;

    /** Given code has frames too, but reports no statement. Such a frame has no name, and is not shown. */
    private static final class Frame {
        String function, names;
        Object[] values;
        int line;
    }

    /** Whether the graded work is under way, and not the loading or the building of its input. */
    boolean counting;
    /** While values are being read, the monitor lets no method of the student's start. */
    boolean looking;
    /** How many bytes of output there are. */
    int printed;

    private final List<?> ranges;
    private final Classes classes;
    private final List<Object> trace, taken = new ArrayList<>();
    private final Map<Long, List<Frame>> stacks = new HashMap<>();
    private final Rows rows = new Rows();
    private long moments;

    Snapshots(List<?> ranges, Classes classes, List<Object> trace) {
        this.ranges = ranges;
        this.classes = classes;
        this.trace = trace;
    }

    private List<Frame> stack() {
        stacks.putIfAbsent(Thread.currentThread().getId(), new ArrayList<>());
        return stacks.get(Thread.currentThread().getId());
    }

    void enter() {
        stack().add(new Frame());
    }

    void moment(int line, int loopEnd, String function, String names, Object[] values) {
        variables(names, values);
        Frame frame = innermost();
        frame.function = function;
        frame.line = line;
        if (counting && !stack().isEmpty()) take("line", line, loopEnd, false, null);
    }

    private Frame innermost() {
        return stack().isEmpty() ? new Frame() : stack().get(stack().size() - 1);
    }

    void variables(String names, Object[] values) {
        innermost().names = names;
        innermost().values = values;
    }

    void leave(boolean raised, boolean bare, Object value) {
        Frame frame = innermost();
        boolean isShown = counting && frame.function != null;
        if (isShown) take(raised ? "raise" : "return", frame.line, 0, !bare && !raised, value);
        if (!stack().isEmpty()) stack().remove(stack().size() - 1);
    }

    private boolean isWanted(long number) {
        for (Object range : ranges) {
            if ((Long) Json.list(range).get(0) <= number && number < (Long) Json.list(range).get(1)) return true;
        }
        return false;
    }

    private void take(String event, int line, int loopEnd, boolean hasValue, Object value) {
        long number = moments++;
        if (!isWanted(number) || rows.valuesSent > VALUES) return;
        List<Frame> frames = new ArrayList<>();
        for (Frame frame : stack()) if (frame.function != null) frames.add(frame);
        looking = true;
        try {
            Frame statics = statics();
            if (statics.values.length > 0) frames.add(0, statics);
            int depth = frames.size();
            if (depth > FRAMES) frames.subList(1, depth - FRAMES + 1).clear();
            rows.begin(frames.size());
            Object result = hasValue ? rows.value(value) : null;
            List<Object> ids = new ArrayList<>();
            for (int i = frames.size() - 1; i >= 0; i--) { // the innermost first, in case there is no room for all
                Frame frame = frames.get(i);
                ids.add(0, rows.frame(frame == statics ? this : frame, frame.function, frame.names, frame.values));
            }
            taken.add(new Object[] {number, event, line, ids, depth, rows.end(), trace.size(), printed, loopEnd, result});
        } finally {
            looking = false;
        }
    }

    /** The static fields, as a frame. Those of any class but the first have its name before theirs. */
    private Frame statics() {
        List<String> names = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        for (Class<?> type : classes.initialised) {
            String owner = type == classes.initialised.get(0) ? "" : type.getSimpleName() + ".";
            for (Field field : Classes.fields(type, true)) {
                if (field.isSynthetic() || field.isEnumConstant()) continue;
                names.add(owner + field.getName());
                values.add(Classes.read(field, null));
            }
        }
        Frame frame = new Frame();
        frame.function = "";
        frame.names = String.join(" ", names);
        frame.values = values.toArray();
        return frame;
    }

    void addTo(Map<String, Object> run) {
        run.put("snapshots", taken.toArray());
        run.put("moments", moments);
    }
}
