package grader_harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** System.in, out and err for one case. They outlast a restart, since a static field may hold them. */
final class Streams {
    private static final int OUTPUT_KEPT = 64 << 10, PROMPTS_KEPT = 10_000, READS_KEPT = 1_000;

    /** One stream serves every case, because `IO.readln` keeps the first that it is given. */
    static final InputStream IN = new InputStream() {
        @Override
        public int read() throws IOException {
            return current.read();
        }

        @Override
        public int read(byte[] bytes, int start, int length) throws IOException {
            return current.read(bytes, start, length);
        }

        @Override
        public int available() throws IOException {
            return current.available();
        }
    };
    private static volatile InputStream current;
    static volatile OutputStream out;

    /** For each read that follows new output, how much output there was. */
    final List<Object> prompts = new ArrayList<>();

    /** The same for the first reads, each with how much of the input had then been taken. */
    final List<List<Object>> reads = new ArrayList<>();

    /** Where further lines come from, until the player ends the input. */
    Channel player;

    /** How much output there was at the first read, or null before it. */
    Integer opening;

    private final long limit, keep;
    /** Whether the student's own code asks if input is waiting, as in `while (reader.ready())`. */
    private final boolean polled;
    private final Input input = new Input();
    private final Output output = new Output(), errors = new Output();

    Streams(long limit, Map<String, Object> request) {
        this.limit = limit;
        keep = (Boolean) request.get("whole_output") ? limit : OUTPUT_KEPT;
        polled = Boolean.TRUE.equals(request.get("polls"));
        current = input;
        out = output;
        System.setIn(IN);
        System.setOut(new PrintStream(output, true, UTF_8) {
            /** A `main` that closes it must not silence the graded call. */
            @Override
            public void close() {}
        });
        System.setErr(new PrintStream(errors, true, UTF_8));
    }

    /** For code that opens the stream by its descriptor, and may keep it in a variable of this type. */
    static FileInputStream asFile(InputStream stream) {
        return new FileInputStream(new FileDescriptor()) {
            @Override
            public int read() throws IOException {
                return stream.read();
            }

            @Override
            public int read(byte[] bytes) throws IOException {
                return stream.read(bytes);
            }

            @Override
            public int read(byte[] bytes, int start, int length) throws IOException {
                return stream.read(bytes, start, length);
            }

            @Override
            public byte[] readAllBytes() throws IOException {
                return stream.readAllBytes();
            }

            @Override
            public int available() throws IOException {
                return stream.available();
            }
        };
    }

    static FileOutputStream asFile(OutputStream stream) {
        return new FileOutputStream(new FileDescriptor()) {
            @Override
            public void write(int one) throws IOException {
                stream.write(one);
            }

            @Override
            public void write(byte[] bytes) throws IOException {
                stream.write(bytes);
            }

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                stream.write(bytes, start, length);
            }
        };
    }

    void restart(String text) {
        input.restart(text.getBytes(UTF_8));
        output.clear();
        errors.clear();
    }

    int printedBytes() {
        return output.kept.size();
    }

    String printed(int start) {
        if (start == printedBytes()) return "";
        return new String(output.kept.toByteArray(), start, printedBytes() - start, UTF_8);
    }

    /** Gives one line at a time, as a terminal does. */
    private final class Input extends ByteArrayInputStream {
        private int printed, askedAt, readsPastTheEnd;

        Input() {
            super(new byte[0]);
        }

        synchronized void restart(byte[] bytes) {
            buf = bytes;
            pos = printed = 0;
            count = bytes.length;
            prompts.clear();
            reads.clear();
            opening = null;
        }

        private void beforeReading() {
            Monitor monitor = Hooks.monitor();
            if (pos == count && player != null) fetch();
            boolean isNew = reads.isEmpty() || !reads.get(reads.size() - 1).get(0).equals(printedBytes());
            if (isNew && reads.size() < READS_KEPT) reads.add(Arrays.asList(printedBytes(), "", pos));
            // A `main` with a menu would keep asking for input for ever.
            if (pos == count && monitor.inMain && ++readsPastTheEnd > 100) monitor.haltHere("exit");
            if (opening == null) opening = output.kept.size();
            if (output.kept.size() == printed || prompts.size() == PROMPTS_KEPT) return;
            printed = output.kept.size();
            prompts.add(List.of(printed, ""));
        }

        private void fetch() {
            byte[] line = player.ask(printed(askedAt)).getBytes(UTF_8);
            askedAt = printedBytes();
            buf = Arrays.copyOf(buf, count + line.length);
            System.arraycopy(line, 0, buf, count, line.length);
            count = buf.length;
            if (line.length == 0) player = null;
        }

        private int taken(int result) {
            if (reads.size() < READS_KEPT) reads.get(reads.size() - 1).set(2, pos);
            return result;
        }

        @Override
        public synchronized int read() {
            beforeReading();
            return taken(super.read());
        }

        @Override
        public synchronized int read(byte[] bytes, int start, int length) {
            beforeReading();
            int end = pos;
            while (end < count && end - pos < length && buf[end++] != '\n') continue;
            return taken(super.read(bytes, start, end - pos));
        }

        /** Says that nothing is waiting, since a buffered reader would take it all and leave none for the next. */
        @Override
        public synchronized int available() {
            return polled ? super.available() : 0;
        }
    }

    private final class Output extends OutputStream {
        private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
        private long size;

        void clear() {
            kept.reset();
            size = 0;
        }

        @Override
        public void write(int one) {
            write(new byte[] {(byte) one}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) {
            Monitor monitor = Hooks.monitor();
            kept.write(bytes, start, (int) Math.max(0, Math.min(length, keep - kept.size())));
            if (this == output) monitor.notePrinting(kept.size());
            if ((size += length) > limit) monitor.haltHere("output");
        }
    }
}
