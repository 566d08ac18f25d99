"""The web site of a course: `grade serve`."""
