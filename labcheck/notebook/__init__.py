"""Find an answer in a notebook without running it. Hand-in and the grader both do it this way."""
