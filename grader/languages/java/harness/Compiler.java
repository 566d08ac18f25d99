package grader_harness;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles one submission after another, from memory to memory. It loads none of their classes. */
final class Compiler extends ForwardingJavaFileManager<JavaFileManager> {
    // Joining strings by invokedynamic would cost each new JVM some 30 ms.
    private static final List<String> OPTIONS =
            List.of("-proc:none", "-implicit:none", "-nowarn", "-g", "-parameters", "-XDstringConcat=inline");

    private final Map<String, ByteArrayOutputStream> classes = new TreeMap<>();

    Compiler(JavaFileManager libraries) {
        super(libraries);
    }

    public static void main(String[] arguments) throws IOException {
        Channel channel = new Channel();
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        JavaFileManager libraries = javac.getStandardFileManager(null, Locale.ROOT, null);
        channel.request();
        channel.reply(Json.object(), true);
        while (true) {
            Map<String, Object> sources = channel.request();
            try {
                channel.reply(new Compiler(libraries).compile(javac, sources), true);
            } catch (RuntimeException | Error error) {
                Throwable cause = error;
                while (cause.getCause() != null) cause = cause.getCause();
                String reason = cause instanceof VirtualMachineError ? "memory" : "crash";
                Object stop = Json.object("reason", reason, "message", cause.toString());
                channel.reply(Json.object("stop", stop), false);
            }
        }
    }

    /** Returns a run whose value is the classes. After an error, the run has a stop whose `names` holds the file. */
    Map<String, Object> compile(JavaCompiler javac, Map<String, Object> sources) {
        // Reading the list of each module's packages takes much of the time, and most files need only one module.
        List<String> quick = new ArrayList<>(OPTIONS);
        quick.add("--limit-modules=java.base");
        Map<String, Object> run = compile(javac, sources, quick);
        return run.containsKey("stop") ? compile(javac, sources, OPTIONS) : run;
    }

    private Map<String, Object> compile(JavaCompiler javac, Map<String, Object> sources, List<String> options) {
        classes.clear();
        List<JavaFileObject> files = new ArrayList<>();
        for (String name : sources.keySet()) files.add(new Source(name, (String) sources.get(name)));
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        StringWriter log = new StringWriter();
        boolean compiled = javac.getTask(log, this, diagnostics, options, null, files).call();
        for (Diagnostic<? extends JavaFileObject> problem : diagnostics.getDiagnostics()) {
            if (problem.getKind() != Diagnostic.Kind.ERROR) continue;
            String file = problem.getSource() instanceof Source source ? source.name : "";
            return Json.object("stop", Json.object(
                    "reason", "syntax", "line", problem.getLineNumber(),
                    "message", problem.getMessage(Locale.ROOT), "names", List.of(file)));
        }
        // javac catches its own failures, and only logs them.
        if (log.toString().matches("(?s).*(StackOverflow|OutOfMemory)Error.*")) throw new OutOfMemoryError();
        if (!compiled) throw new IllegalStateException(Sketch.cut(log.toString(), 1000));
        List<Object> encoded = new ArrayList<>();
        for (String name : classes.keySet()) {
            encoded.add(List.of(name, Base64.getEncoder().encodeToString(classes.get(name).toByteArray())));
        }
        return Json.object("value", encoded);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind, FileObject from) {
        return new SimpleJavaFileObject(URI.create("memory:/output"), kind) {
            @Override
            public OutputStream openOutputStream() {
                classes.put(name, new ByteArrayOutputStream());
                return classes.get(name);
            }
        };
    }

    private static final class Source extends SimpleJavaFileObject {
        private final String name, text;

        Source(String name, String text) {
            super(URI.create("memory:/" + name), Kind.SOURCE);
            this.name = name;
            this.text = text;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreErrors) {
            return text;
        }

        /** A public class may have any name, whatever its file is called. */
        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return !simpleName.endsWith("-info");
        }
    }
}
