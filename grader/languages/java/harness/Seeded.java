package grader_harness;

/** Stands in for `new Random(seed)`. It gives that generator's own numbers, unless the seed was read from the clock. */
public final class Seeded extends Unseeded {
    public Seeded(long seed) {
        super(0);
        setSeed(seed);
    }
}
