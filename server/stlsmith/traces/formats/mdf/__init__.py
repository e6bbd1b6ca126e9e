"""ASAM MDF files, as asammdf reads them."""
