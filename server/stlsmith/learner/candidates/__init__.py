"""The formulas that the engines propose, and how the best are kept and written."""
