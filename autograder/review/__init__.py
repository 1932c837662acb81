"""The TA's pages in nbgrader's formgrader."""
