package grader_harness;

import java.util.List;
import java.util.Map;

/** What a script can call: a method, a built-in function or a lambda of its own. */
interface Callable {
    Object call(List<Object> arguments, Map<String, Object> keywords);

    default Object call(Object argument) {
        return call(java.util.Collections.singletonList(argument), Map.of());
    }
}
