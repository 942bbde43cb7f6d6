"""Opening and running a network in PyTorch."""
