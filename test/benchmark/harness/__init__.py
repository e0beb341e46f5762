"""What the benchmarks share: fetching, building, running and printing."""
