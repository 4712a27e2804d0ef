"""The submission model: findings for unsupported logic, and the text length cache."""

import pytest

from tests.support.define_xml import ABSENT, list_gaps, write_submission
from yamaa_docs import load
from yamaa_docs.submission import text_lengths
from yamaa_docs.submission.builder import build_define

UNSUPPORTED = {"guess": {}}
WITHOUT_METHOD = {"dm.columns.AGE.submission.method": ABSENT}


def find_undescribed_items(directory, changes):
    messages = list_gaps(write_submission(directory, WITHOUT_METHOD | changes))
    prefix = "[DD0042] the rule of "
    return [text.removeprefix(prefix).split()[0] for text in messages if text.startswith(prefix)]


def test_unsupported_working_variable_is_reported_for_its_reader(tmp_path):
    changes = {
        "dm.columns._FIRST": {"type": "int", "derivation": UNSUPPORTED},
        "dm.columns._SECOND": {"type": "int", "derivation": "_FIRST"},
        "dm.columns.AGE.derivation": "_SECOND",
    }

    assert find_undescribed_items(tmp_path, changes) == ["DM.AGE"]


def test_constant_text_is_not_mistaken_for_unsupported_logic(tmp_path):
    changes = {
        "dm.columns.AGE.derivation": UNSUPPORTED,
        "dm.columns.NOTE": {"derivation": "'NOT DESCRIBED'"},
    }

    assert find_undescribed_items(tmp_path, changes) == ["DM.AGE"]


@pytest.mark.parametrize(("shares_cache", "expected_read_count"), [(True, 2), (False, 3)])
def test_length_cache_rereads_only_a_changed_file(
    shares_cache, expected_read_count, tmp_path, monkeypatch
):
    measure_file, read_paths = text_lengths._measure_file, []

    def record_read(path, *arguments):
        read_paths.append(path)
        return measure_file(path, *arguments)

    monkeypatch.setattr(text_lengths, "_measure_file", record_read)
    (study,) = load(write_submission(tmp_path))
    cache = text_lengths.TextLengthCache() if shares_cache else None

    def get_subject_id_length():
        return build_define(study, "SDTM", cache).groups[0].items["USUBJID"].length

    (tmp_path / "dm.csv").write_text("STUDYID,USUBJID,SEX,AGE\nS1,001,F,30\n")
    lengths = [get_subject_id_length(), get_subject_id_length()]
    (tmp_path / "dm.csv").write_text("STUDYID,USUBJID,SEX,AGE\nS1,00001,F,30\n")
    lengths.append(get_subject_id_length())

    assert lengths == [3, 3, 5]
    assert len(read_paths) == expected_read_count
