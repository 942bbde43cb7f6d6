"""Labelled text: NSMC, the other public sets, users' files and our model-written reviews."""
