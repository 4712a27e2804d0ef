"""Fingerprints, which bind an approval to the meaning of a rule and of its dependencies."""
