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
final class Runner implements Runnable {
    public static void main(String[] arguments) {
        Threads.GROUP.startMain(new Runner());
    }

    @Override
    public void run() {
        try {
            serve();
        } catch (IOException | InterruptedException | RuntimeException | Error error) {
            Runtime.getRuntime().halt(1);
        }
    }

    private static void serve() throws IOException, InterruptedException {
        Channel channel = new Channel();
        Map<String, Object> setup = channel.request();
        channel.reply(Json.object(), true);
        while (true) {
            Map<String, Object> request = channel.request();
            try {
                writeFiles(Json.map(setup.get("files")), Json.map(request.get("files")));
                run(setup, request, channel);
            } catch (OutOfMemoryError error) {
                channel.replyOutOfMemory();
            }
        }
    }

    /** The grader has put the case's own files there already. */
    private static void writeFiles(Map<String, Object> files, Map<String, Object> ofCase) throws IOException {
        for (String name : files.keySet()) {
            if (ofCase.containsKey(name)) continue;
            if (name.contains("/")) new File(name).getParentFile().mkdirs();
            try (OutputStream file = new FileOutputStream(name)) {
                file.write(Base64.getDecoder().decode((String) files.get(name)));
            }
        }
    }

    static void run(Map<String, Object> setup, Map<String, Object> request, Channel channel)
            throws IOException, InterruptedException {
        Map<Object, Object> properties = new LinkedHashMap<>(System.getProperties());
        Locale locale = Locale.getDefault();
        Invocation invocation = new Invocation(setup, request, channel);
        boolean madeThreads = Threads.GROUP.run(invocation);
        Map<String, Object> run = invocation.outcome();
        boolean untouched = !madeThreads
                && properties.equals(System.getProperties())
                && locale == Locale.getDefault()
                && !leftFiles(new File("."), setup, request);
        channel.reply(run, untouched && !invocation.ranOutOfMemory());
    }

    /** Whether the call left a file behind that will be neither removed nor written again before the next call. */
    private static boolean leftFiles(File folder, Map<String, Object> setup, Map<String, Object> request) {
        for (File file : folder.listFiles()) {
            String name = file.getPath().substring("./".length()).replace(File.separatorChar, '/');
            if (file.isDirectory() && file.list().length > 0 && !leftFiles(file, setup, request)) continue;
            boolean known = Json.map(setup.get("files")).containsKey(name)
                    || Json.map(request.get("files")).containsKey(name)
                    || Json.list(request.get("writes")).contains(name);
            if (!known || !file.isFile()) return true;
        }
        return false;
    }
}
