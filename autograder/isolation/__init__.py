"""From a probe and a student's statements to observations, in the sandbox."""
