"""Read a notebook without running it: its marked parts, and its saved outputs."""
