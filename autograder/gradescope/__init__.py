"""The lab on Gradescope: `bundle` builds the zip, and `run` marks inside it."""
