"""Editor features: plain data in and out. Nothing here knows the protocol."""
