"""Run a job so that it can reach nothing but Python and its own files.

`sandbox.py` is the way in. `mechanism.py` is the interface of the ways to confine a process.
"""
