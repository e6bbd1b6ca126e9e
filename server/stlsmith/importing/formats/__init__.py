"""A reader for each kind of requirements document."""
