"""An instructor's own graded cells."""
