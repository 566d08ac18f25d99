/* Counts steps, keeps the stack of calls, and writes the trace. */

enum { WATCHED_STEPS = 3000, STATE_BYTES = 1 << 16 };

static Text trace, prints, lines;
static int trace_is_cut;
static jmp_buf setting_up;
static const char *awaited; /* while `main` only sets things up: the function whose first call ends that */

/* The loop that was running when the budget was spent, and the state in which it was first seen after that. */
static struct { long frame, rounds; int line; unsigned long state, values[ROW_VALUES + MOST_GLOBALS]; } suspect;

static int begin_event(const char *kind, int line) {
    if (events >= asked.events || is_full(&trace)) trace_is_cut = asked.events > 0;
    if (trace_is_cut || !asked.events || awaited) return 0;
    events++;
    separate(&trace), add(&trace, "[\"%s\",%d", kind, line);
    return 1;
}

static int begin_access(const char *kind, Write access) {
    if (!begin_event(kind, access.line)) return 0;
    if (watched->rank == 2) add(&trace, ",[%ld,%ld]", access.row, access.column);
    else add(&trace, ",[%ld]", access.column);
    return 1;
}

static void end_statement(void) {
    static long logged;
    for (Write *write = top->unlogged; write < top->unlogged + top->writes; write++) {
        if (!begin_access("write", *write)) continue;
        if (kind_of(watched->item_type) == _GRADE_CHAR) add_quoted(&trace, (char[]){*write->at, 0});
        else add_sketch(&trace, (Variable){"", (char *) write->at, watched->item_type});
        add(&trace, "]");
    }
    top->writes = 0;
    if (events && events < asked.events && printed() > logged && prints.length < 200000)
        separate(&prints), add(&prints, "[%ld,%d,%ld]", events, top->line, logged = printed());
}

void _grade_line(int line, int in_scope, int loop_end) {
    static int seen[1 << 14];
    end_statement();
    top->line = line;
    top->variables = top->first_slot + in_scope < MOST_VARIABLES ? in_scope : 0;
    if (asked.coverage && seen[line % COUNT(seen)] != line) separate(&lines), add(&lines, "%d", seen[line % COUNT(seen)] = line);
    if (asked.range_count && !awaited) note_moment("line", loop_end, 0);
}

void _grade_on(int line) { top->line = line; }

static void step(void) {
    if (++steps > asked.steps + WATCHED_STEPS) stop("steps", suspect.rounds >= 3 ? suspect.line : 0, "", "");
}

void _grade_jump(void) { step(); }

int _grade_enter(struct _grade_function *function) {
    if (awaited && !strcmp(function->name, awaited)) longjmp(setting_up, 1);
    long first_slot = top->first_slot + (top->function ? top->function->slots : 0);
    if (first_slot + function->slots >= MOST_VARIABLES) first_slot = MOST_VARIABLES - 1;
    else for (long i = 0; i < function->slots; i++) variables[first_slot + i] = (Variable){0};
    *++top = (Frame){function, next_id++, first_slot, function->start, first_slot < MOST_VARIABLES - 1 ? function->parameters : 0};
    function->running++;
    return top - frames;
}

static int is_spared(void) {
    for (long i = 0; i < asked.spared_count && i < COUNT(asked.spared); i++)
        if (asked.spared[i] == top->function->start) return 1;
    return 0;
}

static void add_arguments(Text *text, const Frame *frame) {
    add(text, ",[");
    for (long i = 0; i < frame->function->parameters && frame->first_slot + i < MOST_VARIABLES - 1; i++)
        if (variables[frame->first_slot + i].name) add_sketch(text, variables[frame->first_slot + i]);
    add(text, "]");
}

/* Called once the parameters are declared. A call that is not skipped begins here. */
int _grade_is_skipped(void *value, long type) {
    if (asked.skips && top->function->running > 1 && !is_spared()) {
        Variable *argument = asked.stand_in_argument < 0 ? 0 : &variables[top->first_slot + asked.stand_in_argument];
        if (argument && asked.stand_in_argument < top->variables && argument->type == type) memcpy(value, argument->at, size_of(type));
        else if (is_number(type)) store(value, type, asked.stand_in_value);
        return top->has_ended = 1;
    }
    calls++;
    if (begin_event("call", top[-1].line))
        add_quoted(&trace, top->function->name), add_arguments(&trace, top), add(&trace, ",%d]", top->function->start);
    if (top - frames > asked.depth) top--, stop("depth", top->line, "", "");
    if (top - frames > depth) depth = top - frames;
    step();
    return 0;
}

void _grade_return(int line, const void *at, long type) {
    Variable value = {"", (char *) at, type};
    end_statement();
    top->line = line, top->has_ended = 1;
    if (asked.range_count && !awaited) note_moment("return", 0, at ? &value : 0);
    if (!begin_event("return", line)) return;
    if (at) add_sketch(&trace, value);
    add(&trace, at ? "]" : ",null,false,true]");
}

/* A function with a result has reached its end. That matters only if a caller may use the result. */
void _grade_fall_off(int line, int is_needed) {
    result_is_lost = top == frames + 1 && !awaited;
    if (is_needed || result_is_lost) hazard("no-return", line, top->function->name, 0, 0);
    _grade_return(line, 0, 0);
}

void _grade_leave(int *frame) {
    while (top >= frames + *frame) { /* several, after a `longjmp` */
        if (!top->has_ended) _grade_return(top->line, 0, 0);
        top->function->running--;
        top--;
    }
}

/* Runs the student's `main` unseen, up to its first call of the graded function. */
void _grade_set_up(int (*own_main)(int, char **), const char *function) {
    if (!asked.sets_up) return;
    awaited = function, is_muted = 1;
    if (!setjmp(setting_up)) own_main(1, (char *[]){"main", 0});
    for (; top > frames; top--) top->function->running--;
    fflush(stdout), clearerr(stdin);
    awaited = 0, is_muted = steps = calls = depth = 0;
}

void _grade_begin(int loop, int line) {
    end_statement();
    top->line = line;
    if (steps > asked.steps) top->late_loops |= 1UL << loop % 64;
}

/* Numbers the variables that the innermost frame can name: the globals, and then its own. */
static Variable *visible(long index) {
    if (index < global_count) return &globals[index];
    index -= global_count;
    return index < top->variables && index < ROW_VALUES ? &variables[top->first_slot + index] : 0;
}

static unsigned long state_of(const Variable *variable) {
    Variable whole = variable->name ? followed(*variable) : *variable;
    unsigned long own = hashed(1, variable->at, variable->bytes < 8 ? variable->bytes : 8);
    return hashed(own, whole.at, whole.bytes < STATE_BYTES ? whole.bytes : STATE_BYTES);
}

/* After the budget is spent, a loop is watched a little longer, to tell a stuck one from a slow one. */
static void watch(int line) {
    int is_new = suspect.frame != top->id || suspect.line != line;
    if (is_new) suspect.frame = top->id, suspect.line = line, suspect.rounds = 0;
    if (++suspect.rounds > 100) stop("steps", line, "", "");
    unsigned long state = input_taken();
    for (long i = 0; visible(i); i++) {
        unsigned long value = state_of(visible(i));
        suspect.values[i] = is_new || suspect.values[i] == value ? value : 0;
        state = hashed(state, (char *) &value, sizeof value);
    }
    if (is_new) suspect.state = state;
    else if (state == suspect.state) stop("loop", line, "", "");
}

int _grade_turn(int loop, int line, int goes_on) {
    if (!goes_on) return 0;
    step();
    if (steps > asked.steps && !(top->late_loops >> loop % 64 & 1)) watch(line);
    return 1;
}
