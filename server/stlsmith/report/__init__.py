"""The forms in which the report of a check is written."""
