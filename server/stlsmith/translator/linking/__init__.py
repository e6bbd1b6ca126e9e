"""Which declarations a sentence speaks of, by its words alone."""
