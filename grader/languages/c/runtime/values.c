/* Reads and stores values of any type, and writes them as JSON. */

enum { TEXT_BYTES = 3 << 20, UNSET = 0xF7, SHOWN_ITEMS = 8, SHOWN_LETTERS = 40 };

typedef struct { char *start; long length; } Text;

/* Zeroed memory outside the heap, which the student's code may spoil. */
void *_grade_room(long bytes) {
    void *room = mmap(0, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED) _exit(1);
    return room;
}

long double _grade_number(void) { return strtold(request, &request); }

static int is_full(const Text *text) { return text->length > TEXT_BYTES - 200000; }

static void add(Text *text, const char *format, ...) {
    if (!text->start) text->start = _grade_room(TEXT_BYTES);
    if (text->length > TEXT_BYTES - 1000) return;
    va_list values;
    va_start(values, format);
    int added = vsnprintf(text->start + text->length, 1000, format, values);
    text->length += added < 1000 ? added : 999;
    va_end(values);
}

/* A comma, unless this is the first item of its list. */
static void separate(Text *text) {
    if (text->length && !strchr("[{:", text->start[text->length - 1])) add(text, ",");
}

static void add_quoted(Text *text, const char *letters) {
    separate(text);
    add(text, "\"");
    for (const unsigned char *c = (const void *) letters; *c; c++)
        add(text, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    add(text, "\"");
}

static int kind_of(long type) { return type & 15; }
static long size_of(long type) { return type >> 4; }
static int is_number(long type) { return kind_of(type) >= _GRADE_SIGNED && kind_of(type) <= _GRADE_CHAR; }

/* Whether it still holds what a variable with no value is filled with. That byte is in no UTF-8 text, but a byte or
 * a `short` may well count up to it. */
static int is_unset(const char *at, long type) {
    if (size_of(type) < 4 && kind_of(type) != _GRADE_CHAR && kind_of(type) != _GRADE_BOOL) return 0;
    for (long i = 0; i < size_of(type); i++)
        if ((unsigned char) at[i] != UNSET) return 0;
    return kind_of(type) != _GRADE_OTHER;
}

static long double load(const void *at, long type) {
    long size = size_of(type);
    if (kind_of(type) == _GRADE_REAL) return size == 4 ? *(float *) at : size == 8 ? *(double *) at : *(long double *) at;
    long whole = size == 1 ? *(signed char *) at : size == 2 ? *(short *) at : size == 4 ? *(int *) at : *(long *) at;
    if (kind_of(type) == _GRADE_SIGNED) return whole;
    if (kind_of(type) == _GRADE_CHAR) return *(char *) at;
    return size < 8 ? whole & ((1UL << 8 * size) - 1) : (unsigned long) whole;
}

static void store(void *at, long type, long double value) {
    long size = size_of(type), whole = value > 0 ? (long) (unsigned long) value : (long) value;
    if (kind_of(type) != _GRADE_REAL) {
        if (size == 1) *(char *) at = whole;
        else if (size == 2) *(short *) at = whole;
        else if (size == 4) *(int *) at = whole;
        else *(long *) at = whole;
    } else if (size == 4) *(float *) at = value;
    else if (size == 8) *(double *) at = value;
    else *(long double *) at = value;
}

static unsigned long hashed(unsigned long hash, const char *at, long bytes) {
    while (bytes-- > 0) hash = (hash ^ (unsigned char) *at++) * 1099511628211UL;
    return hash;
}

/* The kernel says whether a string can be read, where reading it here could crash. */
static int is_readable(const char *letters) {
    int before = errno, found = !access(letters, F_OK) || errno != EFAULT;
    errno = before;
    return found;
}

static void show_letter(Text *text, unsigned char c, char quote) {
    const char *special = c ? strchr("\n\t\r\\", c) : 0;
    if (special) add(text, "\\%c", "ntr\\"[strlen("\n\t\r\\") - strlen(special)]);
    else add(text, c == quote ? "\\%c" : c < ' ' || (c > '~' && quote == '\'') ? "\\%o" : "%c", c);
}

static void show_string(Text *text, const char *letters, long room) {
    long i = 0;
    add(text, "\"");
    for (; i < room && i < SHOWN_LETTERS && letters[i] && (unsigned char) letters[i] != UNSET; i++)
        show_letter(text, letters[i], '"');
    add(text, i < room && !letters[i] ? "\"" : "\"…");
}

/* As C would write it. A pointer has no address in its text, so that two runs can be compared. */
static void show_value(Text *text, const char *at, long type) {
    int kind = kind_of(type);
    if (is_unset(at, type)) add(text, "?");
    else if (kind == _GRADE_OTHER) add(text, "{…}");
    else if (kind == _GRADE_BOOL) add(text, *at ? "true" : "false");
    else if (kind == _GRADE_CHAR) add(text, "'"), show_letter(text, *at, '\''), add(text, "'");
    else if (kind == _GRADE_REAL) add(text, "%.*Lg", size_of(type) == 4 ? 7 : 15, load(at, type));
    else if (is_number(type)) add(text, "%.0Lf", load(at, type));
    else if (!*(char **) at) add(text, "NULL");
    else if (kind == _GRADE_TEXT && is_readable(*(char **) at)) show_string(text, *(char **) at, SHOWN_LETTERS + 1);
    else add(text, "<pointer>");
}

static Text shown;

static Text *begin_showing(void) {
    shown.length = 0;
    add(&shown, "%s", "");
    return &shown;
}
