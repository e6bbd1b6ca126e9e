"""Help with writing: completion, suggested formulas, hovers and colours."""
