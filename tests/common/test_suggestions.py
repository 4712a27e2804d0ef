"""Suggestions for a misspelt name."""

import pytest

from yamaa_docs.common.problems import format_suggestion


@pytest.mark.parametrize(
    ("name", "expected"),
    [("SXE", "; did you mean SEX?"), ("gae", "; did you mean AGE?"), ("XES", "")],
)
def test_transposed_letters_in_a_short_name_get_a_suggestion(name, expected):
    assert format_suggestion(name, ["AGE", "SEX"]) == expected
