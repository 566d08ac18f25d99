"""What a course writes: an assignment's folder, the gradebooks and the term's page."""
