"""Formulas with thresholds and windows: a search over shapes, each with its numbers tuned."""
