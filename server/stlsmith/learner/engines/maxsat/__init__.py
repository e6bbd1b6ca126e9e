"""Minimal formulas as weighted MaxSAT, after the paper "MaxSAT-based temporal logic inference from noisy data"."""
