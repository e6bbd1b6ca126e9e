"""The searches for a formula."""
