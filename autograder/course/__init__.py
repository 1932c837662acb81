"""One term's course: its settings, its tasks and its source notebooks."""
