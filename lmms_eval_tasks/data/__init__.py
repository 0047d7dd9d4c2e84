"""The release, manifests and the demo set, all as one clip type."""
