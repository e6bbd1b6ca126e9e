"""Checking requirements against each other and against logs, for the editor, the command line and Python alike."""
