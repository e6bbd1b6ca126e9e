"""Names: where they occur, where they are declared, and renaming them."""
