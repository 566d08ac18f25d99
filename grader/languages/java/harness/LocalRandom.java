package grader_harness;

/** Stands in for ThreadLocalRandom, which cannot be seeded. */
public final class LocalRandom extends Unseeded {
    private static final LocalRandom ONE = new LocalRandom();

    private LocalRandom() {
        super(0);
    }

    public static LocalRandom current() {
        return ONE;
    }

    @Override
    protected int next(int bits) {
        return Chance.source().nextInt() >>> (Integer.SIZE - bits);
    }
}
