"""Reasoning about formulas with no log: faults in a specification, and example traces."""
