"""The ULog files of PX4."""
