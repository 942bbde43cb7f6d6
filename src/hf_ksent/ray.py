"""Labelling a Ray data set."""

from hf_ksent.batch.ray import Labeller

__all__ = ["Labeller"]
