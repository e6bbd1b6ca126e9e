"""One module for each group of requests. Its `register` ties editor functions to the protocol."""
