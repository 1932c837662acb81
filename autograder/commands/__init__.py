"""What each command does, where that is more than one call. `cli.py` has their options."""
