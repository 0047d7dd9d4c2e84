"""The 4-way camera-motion question, with its probes and its guided form."""
