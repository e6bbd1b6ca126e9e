"""Keeping a specification in step: the walk through what awaits review, and importing a document."""
