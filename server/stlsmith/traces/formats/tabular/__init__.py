"""What all formats share whose signals are the columns of one table."""
