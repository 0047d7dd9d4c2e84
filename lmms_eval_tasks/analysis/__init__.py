"""Intervals, tests, diagnosis and probe pairing. Nothing here formats a result."""
