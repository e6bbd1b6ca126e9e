"""Benchmarks: one module for each area, run by `python -m benchmarks`."""
