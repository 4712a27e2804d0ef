"""Comparison of two versions of the model, as data and as a redline."""
