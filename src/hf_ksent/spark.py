"""Labelling a Spark column."""

from hf_ksent.batch.spark import sentiment

__all__ = ["sentiment"]
