"""Scores of the models on labelled data. Needs no PyTorch."""
