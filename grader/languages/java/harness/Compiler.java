package grader_harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.util.JavacTask;
import com.sun.tools.javac.api.JavacTaskPool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.net.URLEncoder;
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

/**
 * Compiles one submission after another, from memory to memory. It loads none of their classes.
 *
 * <p>The variants of one submission are a group. They share what javac has read of the libraries, as the snippets of
 * JShell do, which makes each several times as quick. No other work ever joins a group.
 */
final class Compiler extends ForwardingJavaFileManager<JavaFileManager> {
    // Joining strings by invokedynamic would cost each new JVM some 30 ms.
    private static final List<String> OPTIONS =
            List.of("-proc:none", "-implicit:none", "-nowarn", "-g", "-parameters", "-XDstringConcat=inline",
                    "-Xmaxerrs", "1000");

    private final Map<String, ByteArrayOutputStream> classes = new TreeMap<>();
    private final Map<String, String> origins = new TreeMap<>();
    /** Null outside a group. It has room for the two sets of options. */
    private final JavacTaskPool pool;

    Compiler(JavaFileManager libraries, boolean isGroup) {
        super(libraries);
        pool = isGroup ? new JavacTaskPool(2) : null;
    }

    public static void main(String[] arguments) throws IOException {
        Channel channel = new Channel();
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        JavaFileManager libraries = javac.getStandardFileManager(null, Locale.ROOT, null);
        channel.request();
        channel.reply(Json.object(), true);
        Compiler ofGroup = null;
        long group = 0;
        while (true) {
            Map<String, Object> request = channel.request();
            long wanted = (Long) request.get("group");
            if (wanted != 0 && wanted != group) {
                group = wanted;
                ofGroup = new Compiler(libraries, true);
            }
            try {
                Compiler compiler = wanted == 0 ? new Compiler(libraries, false) : ofGroup;
                Map<String, Object> done = compiler.compile(javac, Json.map(request.get("sources")));
                channel.reply(Json.object("value", List.of(done.get("classes"), done.get("errors"))), true);
            } catch (RuntimeException | Error error) {
                Throwable cause = error;
                while (cause.getCause() != null) cause = cause.getCause();
                String reason = cause instanceof VirtualMachineError ? "memory" : "crash";
                Object stop = Json.object("reason", reason, "message", cause.toString());
                channel.reply(Json.object("stop", stop), false);
            }
        }
    }

    /** Returns the `classes`, each as its name, bytes and file, or the `errors`, each as its file, line and message. */
    Map<String, Object> compile(JavaCompiler javac, Map<String, Object> sources) {
        // Reading the list of each module's packages takes much of the time, and most files need only one module.
        List<String> quick = new ArrayList<>(OPTIONS);
        quick.add("--limit-modules=java.base");
        Map<String, Object> run = compile(javac, sources, quick);
        List<?> errors = Json.list(run.get("errors"));
        boolean isFinal = errors.isEmpty() || (pool != null && !errors.toString().matches("(?s).*(package|access).*"));
        return isFinal ? run : compile(javac, sources, OPTIONS);
    }

    private Map<String, Object> compile(JavaCompiler javac, Map<String, Object> sources, List<String> options) {
        classes.clear();
        List<JavaFileObject> files = new ArrayList<>();
        for (String name : sources.keySet()) files.add(new Source(name, (String) sources.get(name)));
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        StringWriter log = new StringWriter();
        boolean compiled = pool == null
                ? javac.getTask(log, this, diagnostics, options, null, files).call()
                : pool.getTask(log, this, diagnostics, options, null, files, JavacTask::call);
        List<Object> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> problem : diagnostics.getDiagnostics()) {
            if (problem.getKind() != Diagnostic.Kind.ERROR) continue;
            String file = problem.getSource() instanceof Source source ? source.name : "";
            errors.add(List.of(file, problem.getLineNumber(), Sketch.cut(problem.getMessage(Locale.ROOT), 1000)));
        }
        if (!errors.isEmpty()) return Json.object("classes", List.of(), "errors", errors);
        // javac catches its own failures, and only logs them.
        if (log.toString().matches("(?s).*(StackOverflow|OutOfMemory)Error.*")) throw new OutOfMemoryError();
        if (!compiled) throw new IllegalStateException(Sketch.cut(log.toString(), 1000));
        List<Object> encoded = new ArrayList<>();
        for (String name : classes.keySet()) {
            String bytes = Base64.getEncoder().encodeToString(classes.get(name).toByteArray());
            encoded.add(List.of(name, bytes, origins.get(name)));
        }
        return Json.object("classes", encoded, "errors", errors);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind, FileObject from) {
        return new SimpleJavaFileObject(URI.create("memory:/output"), kind) {
            @Override
            public OutputStream openOutputStream() {
                origins.put(name, from instanceof Source source ? source.name : "");
                classes.put(name, new ByteArrayOutputStream());
                return classes.get(name);
            }
        };
    }

    private static final class Source extends SimpleJavaFileObject {
        private final String name, text;

        Source(String name, String text) {
            super(URI.create("memory:/" + URLEncoder.encode(name, UTF_8).replace("+", "%20")), Kind.SOURCE);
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
