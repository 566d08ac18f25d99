package grader_harness;

import java.util.Random;

/** Stands in for ThreadLocalRandom, which cannot be seeded. */
public final class LocalRandom extends Random {
    private static final LocalRandom ONE = new LocalRandom();

    public static LocalRandom current() {
        return ONE;
    }

    @Override
    protected int next(int bits) {
        return Chance.source().nextInt() >>> (Integer.SIZE - bits);
    }
}
