"""Reading English: words, numbers with their units, and sentences. Nothing here knows the declarations."""
