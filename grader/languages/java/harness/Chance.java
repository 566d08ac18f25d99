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
    private static volatile Random source = new Random(0);

    static void restart(long seed) {
        source = new Random(seed);
    }

    static Random source() {
        return source;
    }

    public static long seed() {
        return source.nextLong();
    }

    public static double random() {
        return source.nextDouble();
    }

    public static void shuffle(List<?> list) {
        Collections.shuffle(list, source);
    }

    public static UUID randomUUID() {
        return new UUID(seed() & ~0xF000L | 0x4000L, seed() >>> 2 | Long.MIN_VALUE); // version 4, variant 2
    }

    public static RandomGenerator getDefault() {
        return newSplittableRandom();
    }

    public static RandomGenerator of(String algorithm) {
        if (algorithm.equals("SecureRandom")) return newSecureRandom();
        return RandomGeneratorFactory.of(algorithm).create(seed());
    }

    public static Random newRandom() {
        return new Random(seed());
    }

    public static SplittableRandom newSplittableRandom() {
        return new SplittableRandom(seed());
    }

    public static SecureRandom newSecureRandom() {
        try {
            SecureRandom random = SecureRandom.getInstance("SHA1PRNG"); // the one whose first seed decides it
            random.setSeed(seed() | 1);
            return random;
        } catch (NoSuchAlgorithmException absent) {
            return new SecureRandom();
        }
    }
}
