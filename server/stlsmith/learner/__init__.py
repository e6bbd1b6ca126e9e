"""Learning formulas from labelled traces. The entry points are in `api`."""
