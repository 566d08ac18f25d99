package grader_harness;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The stream behind unseeded random numbers: a call's `draws`, and then what Python's `random()` gives from seed 0. */
final class Fractions {
    private static final int SIZE = 624, SHIFT = 397, MOST_NOTED = 2_000;

    /** Null where each generator draws for itself. */
    private static Iterator<?> first;
    private static List<Object> noted = new ArrayList<>();
    private static int[] state;
    private static int position;

    static synchronized void restart(Object draws) {
        first = draws == null ? null : Json.list(draws).iterator();
        noted = new ArrayList<>();
        state = null;
    }

    static synchronized boolean areShared() {
        return first != null;
    }

    static synchronized double next() {
        if (first.hasNext()) return ((Number) first.next()).doubleValue();
        return ((word() >>> 5) * 67108864.0 + (word() >>> 6)) / 9007199254740992.0;
    }

    /** Keeps the fraction that would repeat what a generator drew for itself. */
    static synchronized double note(double fraction) {
        if (noted.size() < MOST_NOTED) noted.add(fraction);
        return fraction;
    }

    static synchronized List<Object> noted() {
        return noted.size() < MOST_NOTED ? noted : null;
    }

    /** The next number of the Mersenne Twister, MT19937. */
    private static int word() {
        if (state == null) seed();
        int joined = state[position] & 0x80000000 | state[(position + 1) % SIZE] & 0x7fffffff;
        int word = state[position] = state[(position + SHIFT) % SIZE] ^ joined >>> 1 ^ (joined & 1) * 0x9908b0df;
        position = (position + 1) % SIZE;
        word ^= word >>> 11;
        word ^= word << 7 & 0x9d2c5680;
        word ^= word << 15 & 0xefc60000;
        return word ^ word >>> 18;
    }

    /** As its `init_by_array` does for the key {0}. */
    private static void seed() {
        state = new int[SIZE];
        state[0] = 19650218;
        for (int i = 1; i < SIZE; i++) state[i] = 1812433253 * (state[i - 1] ^ state[i - 1] >>> 30) + i;
        for (int turn = 0, i = 1; turn < 2 * SIZE - 1; turn++) {
            int mixed = state[i - 1] ^ state[i - 1] >>> 30;
            state[i] = turn < SIZE ? state[i] ^ mixed * 1664525 : (state[i] ^ mixed * 1566083941) - i;
            if (++i == SIZE) {
                state[0] = state[SIZE - 1];
                i = 1;
            }
        }
        state[0] = 0x80000000;
        position = 0;
    }
}
