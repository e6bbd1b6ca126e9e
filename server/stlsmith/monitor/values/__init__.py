"""The values of numbers, modes and comparisons at every moment, functions included."""
