"""Videos, with or without camera poses, to a manifest of labelled one-second clips."""
