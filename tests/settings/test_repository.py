"""The validation of `site.repository` and `site.discussion_category`."""

import pytest

from tests.support.common import write_files
from yamaa_docs import InputError
from yamaa_docs.services.build import load_settings


def load_site_settings(tmp_path, fields):
    return load_settings(write_files(tmp_path, {"yamaa-docs.yaml": f"site: {{{fields}}}"})).site


@pytest.mark.parametrize(
    ("root_url", "page_path"),
    [
        ("https://github.com/acme/abc", "/tree/dev/specs"),
        ("https://github.com/acme/abc", "/blob/dev/README.md"),
        ("https://gitlab.com/acme/group/abc", "/-/tree/dev"),
    ],
)
def test_page_url_is_error_with_fix(tmp_path, root_url, page_path):
    with pytest.raises(InputError, match=r"yamaa-docs\.yaml:1:20: ") as error:
        load_site_settings(tmp_path, f"repository: '{root_url}{page_path}'")
    assert str(error.value).endswith(f"write `repository: {root_url}` and `branch: dev`")


@pytest.mark.parametrize("url", ["https://github.com/acme/tree", "https://gitlab.com/a/tree/c"])
def test_repository_or_group_named_tree_is_valid(tmp_path, url):
    assert load_site_settings(tmp_path, f"repository: '{url}'").repository.url == url


def test_discussion_category_on_gitlab_is_error(tmp_path):
    with pytest.raises(InputError, match="on GitLab; remove `discussion_category`"):
        load_site_settings(tmp_path, "repository: 'https://gitlab.com/a/b', discussion_category: x")
