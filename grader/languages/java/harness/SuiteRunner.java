package grader_harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;

/** Serves one suite. Each listing and each run of it gets the classes afresh. */
final class SuiteRunner {
    public static void main(String[] arguments) {
        new Thread(null, SuiteRunner::serve, "main", Threads.STACK_BYTES).start();
    }

    private static void serve() {
        try {
            Channel channel = new Channel();
            Map<String, Object> setup = channel.request();
            channel.reply(Json.object(), true);
            Map<String, Object> request = channel.request(), suite = Json.map(request.get("suite"));
            writeFiles(Json.map(suite.get("files")));
            try {
                while (true) {
                    request = new SuiteRun(channel, setup, suite, request).serve();
                    if (request.get("suite") != null) suite = Json.map(request.get("suite")); // a variant of the work
                }
            } catch (OutOfMemoryError error) {
                channel.replyOutOfMemory();
                channel.request(); // the grader ends this process
            }
        } catch (Throwable error) {
            // The grader takes the end of the process as the answer.
        }
        Runtime.getRuntime().halt(1);
    }

    private static void writeFiles(Map<String, Object> files) throws IOException {
        for (Map.Entry<String, Object> file : files.entrySet()) {
            Path path = Path.of(file.getKey()).toAbsolutePath();
            if (!Files.isDirectory(path.getParent())) Files.createDirectories(path.getParent());
            Files.write(path, Base64.getDecoder().decode((String) file.getValue()));
        }
    }
}
