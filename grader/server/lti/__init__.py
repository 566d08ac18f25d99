"""LTI 1.3: an LMS, which the standard calls a platform, signs people in and receives their scores."""
