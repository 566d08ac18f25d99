/* Writes the Run, however the code ended. */

enum { REPORTED_FRAMES = 60 };

static Text hazards;
static int unread_line;

/* For a loop, those that kept their value while it was watched. For a crash, all that have one. */
static void add_variables(Text *text, int is_loop) {
    add(text, ",\"variables\":{");
    for (long i = 0; visible(i) && (!is_loop || top->id == suspect.frame); i++) {
        if (!has_value(visible(i)) || (is_loop && !suspect.values[i])) continue;
        add_quoted(text, visible(i)->name), add(text, ":");
        show_variable(begin_showing(), followed(*visible(i)));
        add_quoted(text, shown.start);
    }
    add(text, "}");
}

static void send(int file, const char *key, const Text *text, const char *end) {
    if (!text->length) return;
    if (write(file, key, strlen(key)) < 0 || write(file, text->start, text->length) < 0 || write(file, end, strlen(end)) < 0) _exit(1);
}

static void report(const Text *why) {
    Text counts = {0};
    if (!is_muted) fflush(counted_output);
    add(&counts, "\"steps\":%ld,\"calls\":%ld,\"depth\":%ld,\"moments\":%ld", steps, calls, depth, moments);
    if (opening >= 0) add(&counts, ",\"opening\":%ld", opening);
    if (trace_is_cut) add(&counts, ",\"trace_cut\":true");
    close(0); /* the code may have used up the descriptors */
    int file = open("grade.report", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    send(file, "{\"run\":{", &counts, "");
    send(file, ",\"stop\":{", why, "}");
    send(file, ",\"value\":", &result, "");
    send(file, ",\"trace\":[", &trace, "]");
    send(file, ",\"prints\":[", &prints, "]");
    send(file, ",\"prompts\":[", &prompts, "]");
    send(file, ",\"reads\":[", &reads, "]");
    send(file, ",\"lines\":[", &lines, "]");
    send(file, ",\"snapshots\":[", &snapshots, "]");
    send(file, ",\"notices\":[", &hazards, "]");
    if (write(file, "}}", 2) < 0) _exit(1);
}

static void stop(const char *reason, int line, const char *error, const char *message) {
    static int is_stopping;
    Text why = {0};
    if (is_stopping++) _exit(1); /* the code has spoilt what the report is made from */
    if (written > asked.output_bytes && strcmp(reason, "loop")) reason = "output", line = 0, error = message = "";
    if (top > frames && asked.range_count) end_statement(), note_moment("raise", 0, 0);
    add(&why, "\"reason\":\"%s\",\"error\":\"%s\",\"message\":", reason, error);
    add_quoted(&why, message);
    if (line) add(&why, ",\"line\":%d", line), add_variables(&why, line == suspect.line && steps > asked.steps);
    add(&why, ",\"frames\":[");
    for (Frame *frame = top - frames > REPORTED_FRAMES ? top - REPORTED_FRAMES + 1 : frames + 1; frame <= top; frame++) {
        separate(&why), add(&why, "[\"%s\",%d", frame->function->name, frame->line);
        add_arguments(&why, frame), add(&why, "]");
    }
    add(&why, "]");
    report(&why);
    _exit(0);
}

static void report_exit(void) {
    if (!is_muted) fflush(counted_output);
    if (steps > asked.steps) stop("steps", 0, "", "");
    end_statement();
    if (unread_line && !hazards.length) hazard("not-read", unread_line, "", 0, 0);
    report(&(Text){0});
}
