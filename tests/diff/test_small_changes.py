"""The legibility of a one-character change in the redline."""

import openpyxl
import pytest
from hypothesis import given, settings, strategies

from tests.support.common import DM, run_cli, write_files
from yamaa_docs.diff.word_diff import describe_character_change, diff_words_for_display


@pytest.mark.parametrize(
    ("old", "new", "expected_marks", "expected_description"),
    [
        ("is -1 here", "is 1 here", ["is -1", "is 1"], "hyphen-minus removed"),
        ('is "Y" here', 'is "Y " here', ['"Y"', '"Y "'], "space added"),
        ("so A - B is", "so A + B is", ["A - B", "A + B"], "hyphen-minus replaced by plus sign"),
        ("at least 18", "at least 19", ["18", "19"], '"8" replaced by "9"'),
        ("at least 18", "at least 21", ["18", "21"], ""),
    ],
)
def test_small_change_marks_whole_words(old, new, expected_marks, expected_description):
    sides = diff_words_for_display(old, new)
    assert [text for side in sides for text, is_changed in side if is_changed] == expected_marks
    assert describe_character_change(old, new) == expected_description


@settings(derandomize=True, database=None, deadline=None)
@given(*[strategies.text('ab .,"\n')] * 2)
def test_widened_marks_preserve_text(old, new):
    sides = diff_words_for_display(old, new)
    assert ["".join(segment.text for segment in side) for side in sides] == [old, new]


@pytest.mark.parametrize("suffix", ["txt", "md", "html", "xlsx"])
def test_every_format_names_changed_character(tmp_path, suffix):
    write_files(tmp_path, {"old/dm.yaml": DM, "new/dm.yaml": DM.replace("Unique ", "Unique  ")})
    output_path = tmp_path / f"redline.{suffix}"
    assert run_cli("diff", tmp_path / "old", tmp_path / "new", "-o", output_path).exit_code == 0
    if suffix == "xlsx":
        text = str(list(openpyxl.load_workbook(output_path)["Changes"].values))
    else:
        text = output_path.read_text("utf-8")
    assert "one character: space added" in text
