/* The arrays and variables that a case gives to the code, and the result that it takes back. */

typedef struct {
    Variable variable;
    int rank;
    long item_type;
    long rows, *lengths; /* an array of one dimension is one row */
    char **starts;
} Given;

static Given given[MOST_GIVEN], *watched;
static long given_count;
static Text result;
static int result_is_lost;

/* Fills `place`, or else new memory of just the right size, so that the sanitizer sees a step past its end. */
void *_grade_given(const char *name, void *place, long type, int rank, long row_items, int is_watched) {
    Given *new = &given[given_count++ % MOST_GIVEN];
    long size = size_of(type), rows = rank == 2 ? _grade_number() : 1, widest = _grade_number();
    int has_pointers = rank == 2 && row_items == _GRADE_ROW_POINTERS;
    long row_bytes = size * (row_items > 0 ? row_items : widest), bytes = rows * (has_pointers ? sizeof place : row_bytes);
    char *at = place ? place : calloc(bytes, 1);
    *new = (Given){{name, at, has_pointers ? _GRADE_POINTER | sizeof at << 4 : type, bytes}, rank, type, rows};
    new->variable.row_bytes = has_pointers ? sizeof at : rank == 2 ? row_bytes : rank * size;
    new->variable.id = (next_id += 32) - 32;
    new->lengths = _grade_room(rows * sizeof(long)), new->starts = _grade_room(rows * sizeof at);
    for (long row = 0; row < rows; row++) {
        long length = new->lengths[row] = _grade_number();
        new->starts[row] = has_pointers ? (((char **) at)[row] = calloc(length, size)) : at + row * row_bytes;
        for (long i = 0; i < length; i++) store(new->starts[row] + i * size, type, _grade_number());
    }
    if (is_watched) watched = new;
    return at;
}

static void add_number(Text *text, const char *at, long type) {
    long double value = load(at, type);
    separate(text);
    if (kind_of(type) != _GRADE_REAL) add(text, "%.0Lf", value);
    else add(text, "\"%.*Lg\"", size_of(type) == 4 ? 7 : 17, value); /* JSON has no infinity */
}

static void add_numbers(Text *text, const char *at, long type, long count) {
    separate(text);
    add(text, "[");
    for (long i = 0; i < count && !is_full(text); i++) add_number(text, at + i * size_of(type), type);
    add(text, "]");
}

/* `count` is -1 for one value, and -2 for a string. */
void _grade_result(const void *at, long type, long count) {
    Text value = {0};
    if ((!at && count) || result_is_lost || !is_number(type)) add(&value, "null");
    else if (count == -1) add_number(&value, at, type);
    else add_numbers(&value, at, type, count == -2 ? (long) strlen(at) : count);
    add(&value, ",\"args\":[");
    for (Given *array = given; array < given + given_count; array++) {
        separate(&value), add(&value, "[");
        for (long row = 0; row < array->rows; row++) {
            int has_pointers = array->variable.type != array->item_type; /* which the code may have swapped */
            char *start = has_pointers ? ((char **) array->variable.at)[row] : array->starts[row];
            long from = row;
            for (long other = 0; start != array->starts[from] && other < array->rows; other++) from = other;
            add_numbers(&value, start, array->item_type, start == array->starts[from] ? array->lengths[from] : 0);
        }
        add(&value, "]");
    }
    add(&value, "]");
    if (is_full(&value)) stop("output", 0, "", "");
    result = value;
}

static int starts_in(const Variable *array, const char *at) {
    return array->row_bytes && at >= array->at && at < array->at + array->bytes + !array->bytes;
}

/* The array that an address lies in, if it has a name or was given. */
static Variable *array_at(const char *at) {
    for (long i = 0; i < global_count; i++)
        if (starts_in(&globals[i], at)) return &globals[i];
    for (long i = 0; i < given_count; i++)
        if (starts_in(&given[i].variable, at)) return &given[i].variable;
    for (Frame *frame = frames + 1; frame <= top && frame < frames + 50; frame++)
        for (Variable *v = variables + frame->first_slot; v < variables + frame->first_slot + frame->variables; v++)
            if (starts_in(v, at)) return v;
    return 0;
}

static int is_string(const Variable *array) { return kind_of(array->type) == _GRADE_CHAR && array->row_bytes == 1; }

static Variable part_of(const Variable *array, long index) {
    long row = array->row_bytes, size = size_of(array->type);
    return (Variable){array->name, array->at + index * row, array->type, row, row > size ? size : 0, array->id + 1 + index};
}

/* A pointer into a known array stands for the rest of that array. */
static Variable followed(Variable variable) {
    int is_pointer = !variable.row_bytes && kind_of(variable.type) >= _GRADE_TEXT;
    char *target = is_pointer ? *(char **) variable.at : 0;
    Variable *array = target ? array_at(target) : 0;
    if (!array || (target - array->at) % array->row_bytes) return variable;
    Variable rest = *array;
    if (kind_of(variable.type) == _GRADE_TEXT && !is_string(array)) return variable;
    if (target > array->at) rest.id = 0;
    rest.bytes -= target - array->at, rest.at = target;
    return rest;
}

static void show_variable(Text *text, Variable variable) {
    if (!variable.row_bytes) return show_value(text, variable.at, variable.type);
    if (is_string(&variable)) return show_string(text, variable.at, variable.bytes);
    long count = variable.bytes / variable.row_bytes;
    add(text, "[");
    for (long i = 0; i < count && i < SHOWN_ITEMS && text->length < 90; i++) {
        add(text, i ? ", " : ""), show_variable(text, part_of(&variable, i));
        if (i + 1 < count && (i + 1 == SHOWN_ITEMS || text->length >= 90)) add(text, ", ...");
    }
    add(text, "]");
}

/* For the trace: a whole number or a truth value as it is, and anything else as text. */
static void add_sketch(Text *text, Variable variable) {
    int kind = kind_of(variable.type);
    show_variable(begin_showing(), followed(variable));
    if (variable.row_bytes || *shown.start == '?' || (kind != _GRADE_SIGNED && kind != _GRADE_UNSIGNED && kind != _GRADE_BOOL))
        add_quoted(text, shown.start);
    else separate(text), add(text, "%s", shown.start);
}
