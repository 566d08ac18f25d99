/* Records the variables, line by line, for the replay. */

enum { ROW_VALUES = 30, SHOWN_FRAMES = 12, GLOBALS_ID = 1 };

static Text snapshots;
static long moments;

static int is_list(Variable variable) { return variable.row_bytes && variable.id && !is_string(&variable); }

static void add_reference(Variable variable) {
    if (is_list(variable)) return separate(&snapshots), add(&snapshots, "%ld", variable.id);
    show_variable(begin_showing(), variable);
    add_quoted(&snapshots, shown.start);
}

/* Takes back the row that began at `start`, if the reader has it already. */
static void end_row(long id, long start, long more) {
    static unsigned long sent[4096];
    add(&snapshots, "],%ld]", more);
    long own = start + (snapshots.start[start] == ',');
    unsigned long hash = hashed(1, snapshots.start + own, snapshots.length - own);
    if (sent[id % COUNT(sent)] == hash) snapshots.length = start;
    sent[id % COUNT(sent)] = hash;
}

static void add_list(Variable array) {
    if (!is_list(array)) return;
    long count = array.bytes / array.row_bytes, some = count < ROW_VALUES ? count : ROW_VALUES, start = snapshots.length;
    separate(&snapshots), add(&snapshots, "\"%ld\":[\"list\",\"array\",[],[", array.id);
    for (long i = 0; i < some; i++) add_reference(part_of(&array, i));
    end_row(array.id, start, count - some);
    for (long i = 0; i < some; i++) add_list(part_of(&array, i));
}

static int has_value(const Variable *variable) {
    return variable->name && (variable->row_bytes || !is_unset(variable->at, variable->type));
}

static void add_frame(long id, const char *name, Variable *first, long count) {
    long start = snapshots.length, some = count < ROW_VALUES ? count : ROW_VALUES;
    separate(&snapshots), add(&snapshots, "\"%ld\":[\"frame\",\"%s\",[", id, name);
    for (Variable *v = first; v < first + some; v++)
        if (has_value(v)) add_quoted(&snapshots, v->name);
    add(&snapshots, "],[");
    for (Variable *v = first; v < first + some; v++)
        if (has_value(v)) add_reference(followed(*v));
    end_row(id, start, count - some);
    for (Variable *v = first; v < first + some; v++)
        if (has_value(v)) add_list(followed(*v));
}

static int is_wanted(long moment) {
    for (long i = 0; i < asked.range_count && i < MOST_RANGES; i++)
        if (asked.ranges[i][0] <= moment && moment < asked.ranges[i][1]) return !is_full(&snapshots);
    return 0;
}

static void note_moment(const char *event, int loop_end, const Variable *value) {
    if (top->line > asked.given_offset || !is_wanted(moments++)) return;
    Frame *shown_frames[SHOWN_FRAMES];
    long count = 0, has_globals = global_count > 0;
    for (Frame *frame = frames + 1; frame <= top; frame++)
        if ((frame == frames + 1 && !has_globals) || top - frame < SHOWN_FRAMES - 1) shown_frames[count++] = frame;
    separate(&snapshots), add(&snapshots, "[%ld,\"%s\",%d,[%s", moments - 1, event, top->line, has_globals ? "1" : "");
    for (long i = 0; i < count; i++) separate(&snapshots), add(&snapshots, "%ld", shown_frames[i]->id);
    add(&snapshots, "],%ld,{", top - frames + has_globals);
    if (has_globals) add_frame(GLOBALS_ID, "", globals, global_count);
    for (Frame **frame = shown_frames; frame < shown_frames + count; frame++)
        add_frame((*frame)->id, (*frame)->function->name, variables + (*frame)->first_slot, (*frame)->variables);
    add(&snapshots, "},%ld,%ld,%d", events, printed(), loop_end);
    if (value) show_variable(begin_showing(), followed(*value)), add_quoted(&snapshots, shown.start);
    add(&snapshots, "]");
}
