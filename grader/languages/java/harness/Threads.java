package grader_harness;

/** The student's threads. One group serves every case, since JDK 17 never lets go of a group. */
final class Threads extends ThreadGroup {
    static final Threads GROUP = new Threads();
    /** Default limits allow calls 80,000 deep, and this gives each of them over 1 KB. */
    static final long STACK_BYTES = 96 << 20;

    private volatile Invocation current;

    private Threads() {
        super("submission");
    }

    @Override
    public void uncaughtException(Thread thread, Throwable error) {
        current.fail(error);
    }

    /** One thread runs every case: an ended one keeps its large stack for a while, and the next might not fit. */
    void startMain(Runnable work) {
        new Thread(this, work, "main", STACK_BYTES).start();
    }

    /** Runs a call, and returns whether it made a thread. A thread's stack may outlast it and use up memory. */
    boolean run(Invocation invocation) throws InterruptedException {
        current = invocation;
        long before = new Thread("").getId();
        invocation.run();
        Thread.interrupted();
        if (new Thread("").getId() == before + 1) return false;
        while (!areIdle(invocation.isProgram) && !invocation.stopped()) Thread.sleep(5);
        return true;
    }

    /** Whether the other threads are done. A program's must have ended; a function may leave a pool's waiting. */
    boolean areIdle(boolean mustEnd) throws InterruptedException {
        if (activeCount() <= 1) return true;
        if (busy(mustEnd)) return false;
        Thread.sleep(5); // a thread that was just woken still seems to wait
        return !busy(mustEnd);
    }

    private boolean busy(boolean evenIfWaiting) {
        Thread[] threads = new Thread[activeCount()];
        for (int i = enumerate(threads) - 1; i >= 0; i--) {
            Thread each = threads[i];
            if (each == Thread.currentThread() || each.isDaemon()) continue;
            if (evenIfWaiting || each.getState() == Thread.State.RUNNABLE) return true;
        }
        return false;
    }
}
