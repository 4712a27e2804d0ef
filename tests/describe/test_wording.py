"""The sentences stored in each fixture equal those rendered from its spec."""

import pytest

from tests.support.wording_fixtures import load_fixtures
from tests.support.wording_snapshots import MANUAL, render_manual, render_sentences
from yamaa_docs.reader.operations import LEAF_OPERATIONS


@pytest.mark.parametrize("fixture", load_fixtures(), ids=lambda fixture: fixture.id)
def test_fixture_sentences_match_snapshot(fixture, tmp_path):
    assert render_sentences(fixture, tmp_path) == fixture.sentences, (
        "run `python -m tests.support.wording_snapshots` and review the changes"
    )


@pytest.mark.slow
def test_manual_is_current_and_covers_every_operation(tmp_path):
    text = render_manual(tmp_path)
    assert MANUAL.read_text(encoding="utf-8") == text, (
        "run `python -m tests.support.wording_snapshots`"
    )
    assert [keyword for keyword in LEAF_OPERATIONS if f"{keyword}:" not in text] == []
