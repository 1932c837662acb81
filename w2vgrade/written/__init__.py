"""Written questions that mark a derivation. A TA reads the answers."""
