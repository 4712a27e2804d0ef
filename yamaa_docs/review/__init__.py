"""Parsing, storage and status of the comments, approvals and sign-offs of reviewers."""
