"""Read a notebook without running it: its marked parts, and the statements that an answer needs."""
