"""Makes an assignment of what was written for another grader, for `grade bank new`."""
