"""Many texts through a model: a file, a frame or a cluster."""
