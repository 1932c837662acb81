"""A five-minute check on paper, made from each student's own notebook."""
