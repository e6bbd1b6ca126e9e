"""What logs and solvers show about a requirement: verdicts, plots, examples and learned formulas."""
