"""JUnit 4 and JUnit 5 suites. The drivers are compiled against the assignment's own jars."""
