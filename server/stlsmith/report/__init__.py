"""What `stlsmith check` finds, and the forms in which it is written."""
