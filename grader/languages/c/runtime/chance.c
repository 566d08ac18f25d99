/* Makes random numbers the same on every run, and the same as in the other languages. It is linked by itself, into any
 * build of a program that uses them, and is valid under every standard and warning. */
#define _DEFAULT_SOURCE 1
#include <stdio.h>
#include <stdlib.h>

#include "grade-chance.h"

#define STILL_CLOCK 1000000000L
#define KEPT 16

long time(long *);
unsigned arc4random(void);
unsigned arc4random_uniform(unsigned);

static int has_own_seed;
static unsigned count_drawn;
/* The latest draws from the stream. */
static double fractions[KEPT];

static long whole(double fraction) { return (long) (fraction * 2147483648.0); }

/* The C library's generator, in the state in which a program finds it. */
static struct random_data *own(void) {
    static struct random_data data;
    static int state[32];
    if (!data.state) initstate_r(1, (char *) state, sizeof state, &data);
    return &data;
}

static void seed_with(unsigned seed) {
    has_own_seed = seed != STILL_CLOCK;
    count_drawn = 0;
    srandom_r(seed, own());
}

/* The grader leaves the fractions in a file, where the case has any. */
static int draw(void) {
    static FILE *draws;
    static int has_looked;
    int drawn;
    if (!has_looked) draws = fopen("grade.draws", "rb");
    has_looked = 1;
    if (draws && !has_own_seed && fread(fractions + count_drawn % KEPT, sizeof *fractions, 1, draws) == 1)
        return (int) whole(fractions[count_drawn++ % KEPT]);
    random_r(own(), &drawn);
    return drawn;
}

int _grade_below(long drawn, long count) {
    unsigned back;
    for (back = 1; back <= KEPT && back <= count_drawn && count > 0; back++) {
        double fraction = fractions[(count_drawn - back) % KEPT];
        if (whole(fraction) == drawn) return (int) (fraction * (double) count);
    }
    return (int) (drawn % count);
}

/* The clock moves only for a loop that waits for it. */
__attribute__((weak)) long time(long *now) {
    static long looks;
    long seconds = STILL_CLOCK + looks++ / 1000;
    return now ? (*now = seconds) : seconds;
}

__attribute__((weak)) void srand(unsigned seed) { seed_with(seed); }
__attribute__((weak)) void srandom(unsigned seed) { seed_with(seed); }
__attribute__((weak)) int rand(void) { return draw(); }
__attribute__((weak)) long random(void) { return draw(); }
__attribute__((weak)) unsigned arc4random(void) { return (unsigned) draw(); }
__attribute__((weak)) unsigned arc4random_uniform(unsigned count) { return count ? (unsigned) _grade_below(draw(), (long) count) : 0; }
