"""From text to a tree, and what is wrong with the text."""
