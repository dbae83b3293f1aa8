"""Speed and memory. Run ``python -m benchmarks`` from a checkout."""
