"""Measurements. `python -m benchmarks` times every feature; docs/benchmarks.md has the figures."""
