"""Parsers of the files that reviewers return."""
