package grader_harness;

import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;

/** Seeded stand-ins for the JDK's sources of chance, so that work gets the same grade every time. See seeding.py. */
public final class Chance {
    private static final long CLOCK_SECONDS = 5;
    private static volatile Random source = new Random(0);
    private static volatile Long lastSeed;

    /** Without `draws`, each generator draws for itself. */
    static void restart(long seed, Object draws) {
        source = new Random(seed);
        Fractions.restart(draws);
    }

    static Random source() {
        return source;
    }

    public static long seed() {
        return lastSeed = source.nextLong();
    }

    /** Whether a seed has just come from here, in place of the clock. */
    static boolean isOwn(long seed) {
        return Long.valueOf(seed).equals(lastSeed);
    }

    static boolean isFromClock(long seed) {
        long millis = System.currentTimeMillis();
        return seed > 0 && (Math.abs(seed - millis) < CLOCK_SECONDS * 1000 || Math.abs(seed - millis / 1000) < CLOCK_SECONDS)
                || seed > Integer.MAX_VALUE && Math.abs(seed - System.nanoTime()) < CLOCK_SECONDS * 1_000_000_000;
    }

    /** Stands in for `Math.abs(random.nextInt()) % count`, since a remainder would not follow the fraction. */
    public static int below(Random random, int count) {
        boolean isShared = random instanceof Unseeded unseeded && unseeded.isShared() && count > 0;
        return isShared ? random.nextInt(count) : Math.abs(random.nextInt() % count);
    }

    static long among(long origin, long bound) {
        return origin + (long) (Fractions.next() * (bound - origin));
    }

    public static double random() {
        return LocalRandom.current().nextDouble();
    }

    public static void shuffle(List<?> list) {
        Collections.shuffle(list, LocalRandom.current());
    }

    public static UUID randomUUID() {
        return new UUID(seed() & ~0xF000L | 0x4000L, seed() >>> 2 | Long.MIN_VALUE); // version 4, variant 2
    }

    public static RandomGenerator getDefault() {
        return Fractions.areShared() ? newRandom() : newSplittableRandom();
    }

    public static RandomGenerator of(String algorithm) {
        if (algorithm.equals("SecureRandom")) return newSecureRandom();
        return RandomGeneratorFactory.of(algorithm).create(seed());
    }

    public static Random newRandom() {
        return new Unseeded(seed());
    }

    public static SplittableRandom newSplittableRandom() {
        return new SplittableRandom(seed());
    }

    public static SecureRandom getInstanceStrong() {
        return newSecureRandom();
    }

    public static SecureRandom newSecureRandom() {
        if (Fractions.areShared()) return new Secure();
        try {
            SecureRandom random = SecureRandom.getInstance("SHA1PRNG"); // the one whose first seed decides it
            random.setSeed(seed() | 1);
            return random;
        } catch (NoSuchAlgorithmException absent) {
            return new SecureRandom();
        }
    }

    /** Textbooks use SecureRandom for dice. A seed only ever adds to its chance, so none is honoured. */
    private static final class Secure extends SecureRandom {
        private final Random plain = newRandom();

        @Override
        public void nextBytes(byte[] bytes) {
            plain.nextBytes(bytes);
        }

        @Override
        public double nextDouble() {
            return plain.nextDouble();
        }

        @Override
        public int nextInt(int bound) {
            return plain.nextInt(bound);
        }

        @Override
        public int nextInt(int origin, int bound) {
            return plain.nextInt(origin, bound);
        }
    }
}
