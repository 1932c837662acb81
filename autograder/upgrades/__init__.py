"""Read the grading folders of earlier releases. Nothing else knows their formats."""
