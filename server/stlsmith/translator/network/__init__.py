"""The neural model: what goes in, the search, and the formulas that come out."""
