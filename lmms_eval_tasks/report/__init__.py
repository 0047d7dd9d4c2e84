"""Runs on disk, comparison, HTML and submissions."""
