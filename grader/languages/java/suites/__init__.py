"""JUnit 4 and JUnit 5 suites. The drivers are compiled with the tests, against the assignment's own jars."""
