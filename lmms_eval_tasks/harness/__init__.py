"""The only code that imports lmms_eval: registration, guards round a run, and the reference model."""
