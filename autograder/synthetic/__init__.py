"""Synthetic answers and uploads, for the demo, the tests and the benchmarks."""
