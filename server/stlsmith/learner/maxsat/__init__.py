"""Minimal formulas as weighted MaxSAT (Gaglione, Neider, Roy, Topcu and Xu, ATVA 2021)."""
