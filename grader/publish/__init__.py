"""The output folder, the dashboard, gradebooks and the files for an LMS."""
