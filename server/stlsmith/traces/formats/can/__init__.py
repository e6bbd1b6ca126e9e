"""Logs of CAN frames, and their decoding by DBC files."""
