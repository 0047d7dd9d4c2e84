"""Multi-label recognition of the 15 primitives, with its probes and its guided form."""
