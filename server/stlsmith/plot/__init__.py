"""Plots as plain data, which the editor's view and the HTML report both draw."""
