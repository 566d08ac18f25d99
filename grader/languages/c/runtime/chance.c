/* Makes random numbers the same on every run, and the same as in the other languages. It is linked by itself, into any
 * build of a program that uses them, and is valid under every standard and warning. */
#include <stdio.h>

#include "grade-chance.h"

#define STILL_CLOCK 1000000000L

long random(void);
void srandom(unsigned);
int rand(void);
void srand(unsigned);
long time(long *);

static int has_own_seed, is_shared;
static double fraction;

__attribute__((weak)) long time(long *now) { return now ? (*now = STILL_CLOCK) : STILL_CLOCK; }

__attribute__((weak)) void srand(unsigned seed) {
    has_own_seed = seed != STILL_CLOCK;
    srandom(seed);
}

/* The grader leaves the fractions in a file, where the case has any. glibc's own `rand` is `random`. */
__attribute__((weak)) int rand(void) {
    static FILE *draws;
    static int has_looked;
    if (!has_looked) draws = fopen("grade.draws", "rb");
    has_looked = 1;
    is_shared = draws && !has_own_seed && fread(&fraction, sizeof fraction, 1, draws) == 1;
    return is_shared ? (int) (fraction * 2147483648.0) : (int) random();
}

int grade_below(int drawn, long count) { return (int) (is_shared && count > 0 ? (long) (fraction * (double) count) : drawn % count); }
