"""Labelling a pandas or Polars frame, an Arrow table or a datasets.Dataset."""

from hf_ksent.batch.frames import label

__all__ = ["label"]
