"""What holds on good runs, when there are no bad ones. The entry point is in `miner`."""
