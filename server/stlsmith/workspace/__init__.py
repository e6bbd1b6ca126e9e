"""The files in use, saved or not, with their logs and all that is kept about them between edits."""
