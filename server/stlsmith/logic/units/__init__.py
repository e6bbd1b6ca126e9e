"""Units, and bringing the quantities of a formula into agreeing ones."""
