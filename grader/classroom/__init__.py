"""`grade batch`: a download in (intake/), grading into a store, gradebooks and pages out (outputs/)."""
