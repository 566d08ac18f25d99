"""An assignment packed for someone else: students, Gradescope or Classroom 50."""
