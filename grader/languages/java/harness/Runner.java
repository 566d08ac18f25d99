package grader_harness;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Runs the calls of one submission. Each gets a class loader of its own, and so fresh static state. */
final class Runner {
    private static final long STACK_BYTES = 96 << 20;

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Channel channel = new Channel();
        Map<String, Object> setup = channel.request();
        channel.reply(Json.object(), true);
        while (true) {
            Map<String, Object> request = channel.request();
            try {
                writeFiles(Json.map(setup.get("files")));
                run(setup, request, channel);
            } catch (OutOfMemoryError error) {
                channel.replyOutOfMemory();
            }
        }
    }

    private static void writeFiles(Map<String, Object> files) throws IOException {
        for (String name : files.keySet()) {
            try (OutputStream file = new FileOutputStream(name)) {
                file.write(Base64.getDecoder().decode((String) files.get(name)));
            }
        }
    }

    private static void run(Map<String, Object> setup, Map<String, Object> request, Channel channel)
            throws IOException, InterruptedException {
        Map<Object, Object> properties = new LinkedHashMap<>(System.getProperties());
        Locale locale = Locale.getDefault();
        Invocation invocation = new Invocation(setup, request);
        ThreadGroup threads = new ThreadGroup("submission") {
            @Override
            public void uncaughtException(Thread thread, Throwable error) {
                invocation.fail(error);
            }
        };
        Thread first = new Thread(threads, invocation, "main", STACK_BYTES);
        first.start();
        first.join();
        // Two looks, since a thread that was just woken still seems to wait.
        for (int idle = 0; idle < 2 && threads.activeCount() > 0 && !invocation.stopped(); Thread.sleep(5)) {
            idle = busy(threads, invocation.isProgram) ? 0 : idle + 1;
        }
        Map<String, Object> run = invocation.outcome();
        boolean untouched = threads.activeCount() == 0
                && properties.equals(System.getProperties())
                && locale == Locale.getDefault()
                && new File(".").list().length == 0;
        channel.reply(run, untouched && !invocation.ranOutOfMemory());
    }

    /** A program ends with its last thread. A function may leave idle ones, such as a pool's. */
    private static boolean busy(ThreadGroup group, boolean evenIfWaiting) {
        Thread[] threads = new Thread[group.activeCount()];
        for (int i = group.enumerate(threads) - 1; i >= 0; i--) {
            if (!threads[i].isDaemon() && (evenIfWaiting || threads[i].getState() == Thread.State.RUNNABLE)) return true;
        }
        return false;
    }
}
