"""The grading folder, and nbgrader's gradebook."""
