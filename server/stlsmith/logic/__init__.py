"""Syntax and everything that follows from syntax alone."""
