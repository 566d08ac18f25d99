/* Notices memory errors and undefined behaviour: by the checks that were written into the source, by the sanitizers,
 * and by crashes. The run goes on where it can, since the plain build gives the verdict. hazards.py has the words. */

enum { MOST_HAZARDS = 5, NEAR_NULL = 1 << 16, NEAR_STACK = 1L << 30 };

#define OPTIONAL __attribute__((weak))
OPTIONAL const char *__asan_get_report_description(void);
OPTIONAL void *__asan_get_report_address(void);
OPTIONAL int __asan_get_report_access_type(void);
OPTIONAL long __asan_get_report_access_size(void);
OPTIONAL void __asan_set_error_report_callback(void (*)(const char *));
OPTIONAL void __sanitizer_set_death_callback(void (*)(void));
OPTIONAL void __ubsan_get_current_report_data(const char **, const char **, const char **, unsigned *, unsigned *, char **);

static char *stack_start;

/* The first on a line explains the later ones. A crash always has room. */
static void note(const char *what, int line, const char *name, long index, long length, int room) {
    static int count, noted[MOST_HAZARDS + 1];
    for (int i = 0; i < count; i++)
        if (noted[i] == line) return;
    if (count >= room || awaited) return;
    separate(&hazards), add(&hazards, "{\"reason\":\"exception\",\"error\":\"%s\",\"line\":%d", what, noted[count++] = line);
    add(&hazards, ",\"variables\":{\"index\":\"%ld\",\"length\":\"%ld\"},\"message\":", index, length);
    add_quoted(&hazards, name), add(&hazards, "}");
}

static void hazard(const char *what, int line, const char *name, long index, long length) {
    note(what, line, name, index, length, MOST_HAZARDS);
}

void _grade_declare(int slot, const char *name, const void *at, long type, long bytes, long row_bytes, int has_no_value) {
    Variable variable = {name, (char *) at, type, bytes, row_bytes};
    if (has_no_value && kind_of(type) != _GRADE_OTHER) memset(variable.at, UNSET, bytes);
    else if (has_no_value) memset(variable.at, 0, bytes);
    if (row_bytes) variable.id = (next_id += 32) - 32;
    if (slot < 0 && global_count < MOST_GLOBALS) globals[global_count++] = variable;
    if (slot >= 0 && top->first_slot + slot < MOST_VARIABLES - 1) variables[top->first_slot + slot] = variable;
}

/* The value becomes 0, as it most often is in a plain build. */
void _grade_use(void *at, long type, const char *name, int line) {
    if (!is_unset(at, type)) return;
    if (unread_line) hazard("not-read", unread_line, "", 0, 0); /* which is likely to be why */
    hazard("no-value", line, name, 0, 0);
    if (!asked.keeps_garbage) store(at, type, 0);
}

void _grade_bound(long index, long length, const char *name, int line) {
    if (index >= 0 && index < length) return;
    hazard("index", line, name, index, length);
    if (asked.keeps_garbage) stop("exception", line, "Index out of range", "");
}

void _grade_not_an_address(const char *name, int line) { hazard("no-address", line, name, 0, 0); }

/* For a `scanf` whose result is dropped. It is told if a value is then missing, or the run shows nothing worse. */
void _grade_scanned(int got, int wanted, int line) {
    if (got < wanted && !unread_line) unread_line = line;
}

/* Finds a cell of the watched array by its address, for an access through another name. */
static int locate(Write *access) {
    for (access->row = 0; access->row < watched->rows; access->row++) {
        access->column = (access->at - watched->starts[access->row]) / size_of(watched->item_type);
        if (access->at >= watched->starts[access->row] && access->column < watched->lengths[access->row]) return 1;
    }
    return 0;
}

/* `base` is the array, if the access has an index for each of the watched array's dimensions or more. */
void _grade_access(const void *at, long type, const void *base, long row, long column, int mode, const char *name, int line) {
    Write access = {row, column, line, at};
    top->line = line;
    if (watched && type == watched->item_type && (base == watched->variable.at || locate(&access))) {
        if (mode & _GRADE_READS && begin_access("read", access)) add(&trace, "]");
        int is_inside = access.row >= 0 && access.row < watched->rows && access.column >= 0;
        if (mode & _GRADE_WRITES && !(is_inside && access.column < watched->lengths[access.row])) {
            if (begin_access("read", access)) add(&trace, "]");
            stop("exception", line, "Index out of range", "");
        }
        if (mode & _GRADE_WRITES && top->writes < COUNT(top->unlogged)) top->unlogged[top->writes++] = access;
    }
    if (mode & _GRADE_READS && kind_of(type) != _GRADE_OTHER) _grade_use((void *) at, type, name, line);
}

const char *__asan_default_options(void) {
    return "halt_on_error=0:detect_leaks=0:symbolize=0:disable_coredump=0:allocator_may_return_null=1:handle_segv=0"
           ":handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:quarantine_size_mb=16:malloc_context_size=0:print_legend=0"
           ":malloc_fill_byte=247:max_malloc_fill_size=1048576:detect_stack_use_after_return=1:detect_odr_violation=0";
}

const char *__ubsan_default_options(void) { return "symbolize=0"; }

static void on_memory_error(const char *report) {
    const char *what = __asan_get_report_description(), *at = __asan_get_report_address();
    long size = __asan_get_report_access_size();
    /* A read of an odd size is the library's. It has run through letters, up to the end of the array. */
    int is_string = !__asan_get_report_access_type() && size & (size - 1) && strstr(what, "overflow") && at[-1] && at[-2];
    hazard(is_string ? "no-end-mark" : what, top->line, "", 0, 0);
}

void __ubsan_on_report(void) {
    const char *what, *message, *file;
    unsigned line, column;
    char *at;
    __ubsan_get_current_report_data(&what, &message, &file, &line, &column, &at);
    hazard(what, top->line, message, 0, 0);
}

static void crash(const char *what, const char *error, const char *message) {
    note(what, top->line, message, 0, 0, MOST_HAZARDS + 1);
    stop("exception", top->line, error, message);
}

static void on_signal(int number, siginfo_t *details, void *unused) {
    char *at = details->si_addr;
    if (number == SIGFPE) crash("integer-divide-by-zero", "Arithmetic error", "");
    int is_stack = at < stack_start && stack_start - at < NEAR_STACK && stack_start - at > 4 << 20;
    if (is_stack && top - frames > 1000) stop("depth", top->line, "Stack overflow", "");
    if (is_stack) crash("stack-full", "Stack overflow", "");
    int is_null = at < (char *) NEAR_NULL && details->si_code != SI_KERNEL;
    crash(is_null ? "null" : details->si_code == SEGV_ACCERR ? "read-only" : "wild-pointer", "Segmentation fault", "");
}

static void on_sanitizer_death(void) { crash("wild-pointer", "Segmentation fault", ""); }

/* The sandbox lets no process signal itself, so these two would arrive as a segmentation fault. */
void __assert_fail(const char *test, const char *file, unsigned line, const char *function) {
    stop(strstr(test, "not written yet") ? "unimplemented" : "exception", top->line, "Assertion failed", test);
}

void __wrap_abort(void) { stop("exception", top->line, "Aborted", ""); }

static void catch_crashes(void) {
    stack_start = __builtin_frame_address(0);
    sigaltstack(&(stack_t){.ss_sp = _grade_room(1 << 18), .ss_size = 1 << 18}, 0);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaction(SIGSEGV, &action, 0), sigaction(SIGBUS, &action, 0), sigaction(SIGFPE, &action, 0), sigaction(SIGILL, &action, 0);
    if (__asan_set_error_report_callback) __asan_set_error_report_callback(on_memory_error);
    if (__sanitizer_set_death_callback) __sanitizer_set_death_callback(on_sanitizer_death);
}
