"""Runs on disk: samples, journals, predictions and submissions, the model behind each, and merging."""
