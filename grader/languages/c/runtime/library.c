/* Skips pauses, as the other languages do, and keeps a temporary file in the only folder that can be written. It is
 * linked by itself, into any build of a program that needs it, and is valid under every standard and warning. */
#define _DEFAULT_SOURCE 1
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((weak)) unsigned sleep(unsigned seconds) { return seconds & 0; }
__attribute__((weak)) int usleep(unsigned microseconds) { return microseconds & 0; }

__attribute__((weak)) FILE *tmpfile(void) {
    char name[] = "tmpXXXXXX";
    int file = mkstemp(name);
    return file < 0 || unlink(name) ? NULL : fdopen(file, "w+");
}
