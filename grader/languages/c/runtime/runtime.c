/* Runs one call of the student's code, and writes what it saw to a file, as a Run of docs/reference/plugins.md.
 *
 * It is one unit, compiled once and without sanitizers: it may look at memory that the student's code must not touch.
 * The grader's request is a file of numbers, in the order in which `read_request` and the driver take them.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hooks.h"

#define COUNT(array) ((long) (sizeof(array) / sizeof *(array)))
enum { MOST_VARIABLES = 200000, MOST_GLOBALS = 60, MOST_GIVEN = 40, MOST_RANGES = 32 };

typedef struct {
    const char *name;
    char *at;
    long type, bytes;
    long row_bytes; /* 0 for a single value. An array of one dimension has rows of one item. */
    long id;
} Variable;

typedef struct { long row, column; int line; const char *at; } Write;

typedef struct {
    struct _grade_function *function;
    long id, first_slot;
    int line, variables, has_ended, writes;
    unsigned long late_loops; /* a bit for each loop that began after the budget was spent */
    Write unlogged[4];        /* to the watched array: their values are known only when the statement is over */
} Frame;

static struct {
    long variant, steps, depth, events, output_bytes, coverage, keeps_garbage, sets_up, has_more_input, given_offset;
    long skips, stand_in_argument, stand_in_value, spared_count, spared[64];
    long range_count, ranges[MOST_RANGES][2];
} asked;

static char *request;
static Frame *frames, *top; /* frames[0] stands for the driver */
static Variable *variables, globals[MOST_GLOBALS];
static long global_count, next_id = 2, steps, calls, depth, events;

static void stop(const char *reason, int line, const char *error, const char *message) __attribute__((noreturn));
static void hazard(const char *what, int line, const char *name, long index, long length);

#include "values.c"
#include "streams.c"
#include "given.c"
#include "snapshots.c"
#include "monitor.c"
#include "report.c"
#include "hazards.c"

static void read_request(void) {
    int file = open("grade.request", O_RDONLY);
    long size = lseek(file, 0, SEEK_END);
    if (pread(file, request = _grade_room(size + 1), size, 0) != size) _exit(1);
    close(file);
    unlink("grade.request");
    for (long *next = &asked.variant; next <= &asked.spared_count; next++) *next = _grade_number();
    for (long i = 0; i < asked.spared_count; i++) asked.spared[i % COUNT(asked.spared)] = _grade_number();
    asked.range_count = _grade_number();
    for (long i = 0; i < 2 * asked.range_count; i++) asked.ranges[i / 2 % MOST_RANGES][i % 2] = _grade_number();
}

/* Before the constructors of the student's files, which may call their functions. */
__attribute__((constructor(200))) static void prepare(void) {
    read_request();
    top = frames = _grade_room((asked.depth + 3) * sizeof *frames);
    variables = _grade_room(MOST_VARIABLES * sizeof *variables);
    replace_streams();
    catch_crashes();
    atexit(report_exit);
}

extern int (*const _grade_drivers[])(int, char **);

/* The linker makes the program start here, so the student's `main` keeps its name. */
int __wrap_main(int count, char **arguments) {
    return _grade_drivers[asked.variant](count, arguments);
}
