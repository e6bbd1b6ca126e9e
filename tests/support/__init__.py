"""What tests of several areas share. The benchmarks use it too."""
