"""The commands that only this lab has."""
