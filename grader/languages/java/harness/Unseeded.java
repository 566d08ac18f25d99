package grader_harness;

import java.util.Random;
import java.util.stream.IntStream;

/** A Random that the code gave no seed. A draw among n things is `(int) (fraction * n)`, until it does give one. */
public class Unseeded extends Random {
    /** False while Random's constructor sets the seed. */
    private boolean follows;

    Unseeded(long seed) {
        super(seed);
        follows = true;
    }

    boolean isShared() {
        return follows && Fractions.areShared();
    }

    private long noted(long drawn, long origin, long bound) {
        if (follows) Fractions.note((drawn - origin + 0.5) / (bound - origin));
        return drawn;
    }

    @Override
    public synchronized void setSeed(long seed) {
        long used = Chance.isFromClock(seed) ? Chance.seed() : seed;
        super.setSeed(used);
        follows = Chance.isOwn(used);
    }

    @Override
    public double nextDouble() {
        return isShared() ? Fractions.next() : follows ? Fractions.note(super.nextDouble()) : super.nextDouble();
    }

    @Override
    public float nextFloat() {
        return isShared() ? Math.min((float) Fractions.next(), Math.nextDown(1f)) : super.nextFloat();
    }

    @Override
    public boolean nextBoolean() {
        return isShared() ? Fractions.next() < 0.5 : super.nextBoolean();
    }

    @Override
    public int nextInt(int bound) {
        return (int) (isShared() && bound > 0 ? Chance.among(0, bound) : noted(super.nextInt(bound), 0, bound));
    }

    @Override
    public int nextInt(int origin, int bound) {
        boolean fits = isShared() && origin < bound;
        return (int) (fits ? Chance.among(origin, bound) : noted(super.nextInt(origin, bound), origin, bound));
    }

    @Override
    public long nextLong(long bound) {
        return isShared() && bound > 0 ? Chance.among(0, bound) : super.nextLong(bound);
    }

    @Override
    public long nextLong(long origin, long bound) {
        return isShared() && bound - origin > 0 && origin < bound ? Chance.among(origin, bound) : super.nextLong(origin, bound);
    }

    @Override
    public IntStream ints(int origin, int bound) {
        return isShared() && origin < bound ? IntStream.generate(() -> nextInt(origin, bound)) : super.ints(origin, bound);
    }

    @Override
    public IntStream ints(long size, int origin, int bound) {
        return isShared() ? ints(origin, bound).limit(size) : super.ints(size, origin, bound);
    }
}
