"""Metrics, and the benchmarks that `krpds eval` runs."""
