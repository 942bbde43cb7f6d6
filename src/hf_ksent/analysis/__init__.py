"""Opinions and aspects, and tallies over many reviews."""
