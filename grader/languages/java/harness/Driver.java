package grader_harness;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Has one version of JUnit list or run tests. The drivers are in ../suites. */
public interface Driver {
    /** `type` is the class that JUnit is given. `invocation` tells the runs of one method apart, as in "[2]". */
    record Test(String id, Class<?> type, Class<?> owner, String method, String invocation) {}

    /** Takes JUnit's reports. A group is a class, or a method that makes several tests. */
    interface Listener {
        /** A test or a group is about to start. */
        void starting();

        /** A test has ended. `error` is null unless it failed. */
        void ended(String id, boolean skipped, Throwable error);

        /** A group has ended. `ids` are the planned tests in it, whether or not they ran. */
        void groupEnded(Collection<String> ids, boolean skipped, Throwable error);
    }

    /** The tests of these classes, in the order in which they run. The listener hears of any that must run for this. */
    List<Test> list(List<Class<?>> types, Listener listener) throws Exception;

    /** Makes one run of the tests that `plan` has, by id, each with the `type` under which it was listed. */
    void run(Map<String, Class<?>> plan, Listener listener) throws Exception;
}
