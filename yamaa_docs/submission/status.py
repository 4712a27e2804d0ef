"""The status sentence that every submission format prints."""

from .model import Define


def format_define_status(define: Define, specs_version: str) -> str:
    version_sentence = f"Generated from version {specs_version} of the specs."
    if define.is_draft:
        reason = "some facts that a submission needs are missing or contradict the specs"
        return f"Draft: {reason}. {version_sentence}"
    return version_sentence
