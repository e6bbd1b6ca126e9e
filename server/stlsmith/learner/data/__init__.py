"""Labelled traces, prepared for the engines."""
