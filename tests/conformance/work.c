/* The program that tests/test_conformance.py runs in each language. A line that a test names has a mark. */
#include <stdio.h>
#include <stdlib.h>

int total = 0;

long long echo_int(long long value) { return value; }

double echo_float(double value) { return value; }

int echo_bool(int value) { return value; }

char *echo_str(char *value) { return value; }

int down(int n) { // DOWN
    return n == 0 ? 0 : 1 + down(n - 1); // AGAIN
}

void clear(int items[]) { items[0] = 0; }

int count(void) { return ++total; }

void shout(const char *text) { printf("%s\n", text); }

int divide(int a, int b) {
    return a / b; // DIVIDE
}

void stuck(int n) {
    while (n > 0) { // STUCK
    }
}

void leave(void) { exit(0); }
