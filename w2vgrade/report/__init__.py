"""The student's own saved results."""
