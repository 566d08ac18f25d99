package grader_harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.Map;
import java.util.Random;

/** The harness's connection to the grader. docs/reference/plugins.md describes the messages. */
final class Channel {
    private final FileInputStream input = new FileInputStream(FileDescriptor.in);
    private final BufferedReader requests = new BufferedReader(new InputStreamReader(input, UTF_8));
    private final OutputStream replies = new FileOutputStream(FileDescriptor.out);
    /** Student code can write to the descriptor too, but its lines will lack this. */
    private final String seal = Long.toHexString(new Random().nextLong());
    /** This reply is made in advance, because there is no memory to make it when it is needed. */
    private final byte[] outOfMemory = line(Json.object("stop", Json.object("reason", "memory")), false);

    /** Ends the process when the grader has gone. */
    Map<String, Object> request() throws IOException {
        String line = requests.readLine();
        if (line == null) Runtime.getRuntime().halt(0);
        return Json.read(line);
    }

    void reply(Map<String, Object> run, boolean reusable) throws IOException {
        replies.write(line(run, reusable && canListen()));
    }

    /** The line that the call's player types next, or "" at the end of the input. */
    String ask(String printed) {
        try {
            replies.write(line(Json.object("asks", printed, "seal", seal)));
            return (String) request().get("line");
        } catch (IOException closed) {
            return "";
        }
    }

    /** Student code can close the descriptor, and JDK 25 does when it fails to start a process. */
    private boolean canListen() {
        try {
            return input.available() == 0;
        } catch (IOException closed) {
            return false;
        }
    }

    void replyOutOfMemory() throws IOException {
        replies.write(outOfMemory);
    }

    private byte[] line(Map<String, Object> run, boolean reusable) {
        return line(Json.object("run", run, "reusable", reusable, "seal", seal));
    }

    private static byte[] line(Map<String, Object> reply) {
        StringBuilder text = new StringBuilder();
        Json.write(reply, text);
        return text.append('\n').toString().getBytes(UTF_8);
    }
}
