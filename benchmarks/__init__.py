"""Every figure in the docs, beside its peer or baseline: `python -m benchmarks --help`."""
