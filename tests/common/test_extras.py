"""The install command for an extra, by the source that yamaa-docs was installed from."""

import json
from importlib import metadata

import pytest

from yamaa_docs.common import extras

REPOSITORY_URL = "https://example.org/yamaa-docs"
WHEEL_URL = "file:///wheels/yamaa_docs-0.1.0-py3-none-any.whl"


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        (
            {"url": REPOSITORY_URL, "vcs_info": {"vcs": "git", "commit_id": "35a87c3"}},
            f'pip install "yamaa-docs[pdf] @ git+{REPOSITORY_URL}@35a87c3"',
        ),
        ({"url": WHEEL_URL, "archive_info": {}}, f'pip install "yamaa-docs[pdf] @ {WHEEL_URL}"'),
        ({}, 'pip install ".[pdf]" in the yamaa-docs source directory'),
    ],
)
def test_install_command_names_the_installed_source(origin, expected, tmp_path, monkeypatch):
    (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(extras, "__file__", str(tmp_path / "yamaa_docs/common/extras.py"))
    monkeypatch.setattr(metadata, "distribution", lambda name: metadata.Distribution.at(tmp_path))

    assert extras.format_install_command("pdf") == expected
