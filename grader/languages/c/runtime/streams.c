/* Counts what is printed, and notes where the program asked for input. */

static FILE *counted_output;
static long written, opening = -1, last_prompt, input_given;
static int is_muted;
static char last_mark; /* the last character printed, apart from spaces */
static Text prompts, reads;

static long printed(void) { return written + __fpending(counted_output); }

static ssize_t write_output(void *unused, const char *bytes, size_t count) {
    if (is_muted) return count;
    for (size_t i = 0; i < count; i++) last_mark = bytes[i] == ' ' ? last_mark : bytes[i];
    if ((written += count) > 2 * asked.output_bytes + (1 << 20)) is_muted = 1, stop("output", 0, "", "");
    if (written > asked.output_bytes) { /* the budget ends here, so the loop is watched to see whether it is stuck */
        if (asked.steps >= steps) asked.steps = steps - 1;
        return count;
    }
    for (ssize_t left = count, sent = 0; left > 0 && sent >= 0; left -= sent) sent = write(1, bytes + count - left, left);
    return count;
}

/* A terminal would show the whole line here. */
static void note_line(const char *rest, long length) {
    static long count, ran_dry, last = -1;
    const char *line_end = length > 0 ? memchr(rest, '\n', length) : 0;
    long taken = input_given + (line_end ? line_end + 1 - rest : length > 0 ? length : 0);
    if (taken != last && count++ < 1000) separate(&reads), add(&reads, "[%ld,\"\",%ld]", written, last = taken);
    else if (!ran_dry++) separate(&reads), add(&reads, "[%ld,\"\",%ld]", written, last);
}

/* A word at a time, since `scanf` may take several answers from one line, each after its own prompt. */
static ssize_t read_input(void *unused, char *bytes, size_t room) {
    static char waiting[4096], previous = '\n';
    static long next, end;
    if (is_muted) return 0;
    if (next == end) next = 0, end = read(0, waiting, sizeof waiting);
    fflush(counted_output);
    if (end <= 0 && asked.has_more_input) stop("input", 0, "", "");
    if (previous == '\n') note_line(waiting + next, end - next);
    int may_answer = opening < 0 || (end > 0 && (previous == '\n' || (last_mark && strchr(":?>", last_mark))));
    if (may_answer && written > last_prompt && !is_full(&prompts))
        separate(&prompts), add(&prompts, "[%ld,\"\"]", last_prompt = written);
    if (opening < 0) opening = written;
    size_t count = 0;
    while (next < end && count < room) {
        previous = bytes[count++] = waiting[next++];
        if (previous == ' ' || previous == '\n') break;
    }
    input_given += count;
    return count;
}

static long input_taken(void) { return input_given - (stdin->_IO_read_end - stdin->_IO_read_ptr); }

FILE *__real_freopen(const char *, const char *, FILE *);

/* The C library crashes when it reopens a stream of our making. */
FILE *__wrap_freopen(const char *path, const char *mode, FILE *stream) {
    FILE **standard = stream == stdin ? &stdin : stream == stdout ? &stdout : 0;
    if (!standard) return __real_freopen(path, mode, stream);
    if (!path) return stream;
    if (standard == &stdout) fflush(stream);
    FILE *opened = fopen(path, mode);
    *standard = opened ? opened : fopencookie(0, mode, (cookie_io_functions_t){0});
    return opened;
}

static void replace_streams(void) {
    stdout = counted_output = fopencookie(0, "w", (cookie_io_functions_t){.write = write_output});
    stdin = fopencookie(0, "r", (cookie_io_functions_t){.read = read_input});
}
