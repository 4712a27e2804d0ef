"""Converts the model to prose. All wording of rules is decided in this package."""
