"""Per-item records, metrics, intervals, paired tests and the signature."""
