"""A simulated building, for the demo, for tests and for benchmarks of scale."""
