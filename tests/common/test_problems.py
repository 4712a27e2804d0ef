"""Suggestions for a misspelt name."""

import pytest

from yamaa_docs.common.problems import format_suggestion


@pytest.mark.parametrize(
    ("name", "expected_suffix"),
    [
        ("SXE", "; did you mean SEX?"),
        ("aeg", "; did you mean AGE?"),
        ("MD", "; did you mean DM?"),
        ("USUBJD", "; did you mean USUBJID?"),
        ("XES", ""),
    ],
)
def test_suggestion_matches_transposed_letters(name, expected_suffix):
    assert format_suggestion(name, ["AGE", "SEX", "DM", "USUBJID"]) == expected_suffix
