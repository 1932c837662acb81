"""The lab on Gradescope: `bundle` builds the zip, and `python -m` on this package marks in it."""
