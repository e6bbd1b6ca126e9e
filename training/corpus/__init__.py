"""Training pairs: generated from frames, or freely written."""
