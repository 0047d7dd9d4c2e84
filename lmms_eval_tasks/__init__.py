"""Camera-motion tasks for lmms-eval."""
