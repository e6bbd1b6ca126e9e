"""Untimed formulas over Boolean traces: exact enumeration and a beam search."""
