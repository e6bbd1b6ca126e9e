"""Filling the holes of a formula from traces. The entry point is in `filling`."""
