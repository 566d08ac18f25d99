"""What can be said about any run, whatever the exercise."""
