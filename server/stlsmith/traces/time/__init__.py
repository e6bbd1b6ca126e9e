"""From the times that a log holds to an exact clock."""
