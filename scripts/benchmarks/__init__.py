"""The sections of benchmark.py. Each measurement has a process of its own, and imports only what it needs."""
