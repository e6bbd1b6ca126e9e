"""The moments at which a formula is evaluated, and the compiled loops over them. Nothing here knows a function."""
