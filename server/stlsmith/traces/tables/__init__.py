"""Rows and columns of cells, from any format, read as signals."""
