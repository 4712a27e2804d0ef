"""The reader of the settings under `site`."""

import re
from collections.abc import Collection
from pathlib import Path

from ..common.file_access import FileAccessPolicy, FileUnavailableError
from ..common.problems import make_input_error
from ..reader.mapping_reader import MappingReader
from ..reader.yaml_loader import is_absolute_path, resolve_linked_path
from ..reader.yaml_nodes import YamlNode
from .site import IMAGE_TYPES, FileTab, Giscus, RepositorySettings, SiteSettings

# No user name or token before the host: the URL is published on every page.
_REPOSITORY_URL = re.compile(r"https?://[\w.:-]+(/[\w.~%-]+)+/?")
# GitLab nests groups, so it separates the repository from the page with `/-/`.
_REPOSITORY_PAGE_URL = re.compile(
    r"(?P<root>https?://[\w.:-]+(/[\w.~%-]+){2,}?)"
    r"((/-)?/(tree|blob|edit)/(?P<branch>[^/?#]+)|/-/)"
)


def read_site_settings(fields: MappingReader) -> SiteSettings:
    logo_node, templates_node = fields.get_node("logo"), fields.get_node("templates")
    lifecycle_node = fields.get_node("lifecycle")
    is_per_dataset = lifecycle_node is not None and type(lifecycle_node.value) is dict
    settings = SiteSettings(
        logo=read_logo(logo_node, IMAGE_TYPES) if logo_node else None,
        templates=_read_template_directory(templates_node) if templates_node else None,
        repository=_read_repository(fields),
        discussion_category=fields.get_text("discussion_category"),
        giscus=_read_giscus(fields.get_nested_reader("giscus"))
        if fields.get_node("giscus")
        else None,
        lifecycle=None if is_per_dataset else fields.get_text("lifecycle"),
        lifecycles=fields.get_text_mapping("lifecycle") if is_per_dataset else {},
        tabs=tuple(map(_read_tab, fields.get_list("tabs"))),
        preview_rows=_read_preview_rows(fields),
        yaml_comments=fields.get_boolean("yaml_comments", False),
    )
    fields.reject_unknown_keys(settings)
    if settings.discussion_category and not settings.repository:
        message = "`discussion_category` requires a repository URL; add `repository`"
        raise make_input_error(message, fields.require_node("discussion_category").location)
    if settings.discussion_category and settings.repository and settings.repository.is_gitlab:
        message = (
            "`discussion_category` requires GitHub Discussions, but `repository` is on GitLab; "
            "remove `discussion_category`, and have reviewers save the review file"
        )
        raise make_input_error(message, fields.require_node("discussion_category").location)
    return settings


def read_logo(node: YamlNode, suffixes: Collection[str]) -> Path:
    path = resolve_linked_path(node)
    if path.suffix.lower() not in suffixes:
        raise make_input_error(f"the logo must be one of {', '.join(suffixes)}", node.location)
    try:
        FileAccessPolicy(node.file.parent).resolve_file(path)
    except FileUnavailableError as error:
        raise make_input_error(f"the logo cannot be shown: {error}", node.location) from None
    return path


def _read_template_directory(node: YamlNode) -> Path:
    if not (path := resolve_linked_path(node)).is_dir():
        raise make_input_error(f"{node.text} is not a directory", node.location)
    return path


def _read_repository(fields: MappingReader) -> RepositorySettings | None:
    url, branch = fields.get_text("repository"), fields.get_text("branch")
    directory = fields.get_text("repository_folder")
    if url is None:
        return None
    if page := _REPOSITORY_PAGE_URL.match(url):
        message = (
            f"`repository` is a page inside the repository; write `repository: {page['root']}`"
        )
        if page["branch"]:
            message += f" and `branch: {page['branch']}`"
        raise make_input_error(message, fields.require_node("repository").location)
    if not _REPOSITORY_URL.fullmatch(url):
        message = "write `repository` like https://github.com/owner/name, with no user or token"
        raise make_input_error(message, fields.require_node("repository").location)
    return RepositorySettings(url.rstrip("/").removesuffix(".git"), branch or "main", directory)


def _read_giscus(fields: MappingReader) -> Giscus:
    return fields.reject_unknown_keys(Giscus(*map(fields.require_text, Giscus._fields)))


def _read_tab(node: YamlNode) -> FileTab:
    fields = MappingReader(node, "a tab")
    tab = FileTab(fields.require_text("title"), fields.require_text("files").replace("\\", "/"))
    if (
        is_absolute_path(tab.files)
        or not tab.files.strip("./")
        or re.search(r"[^/]\*\*|\*\*[^/]", tab.files)
    ):
        message = "`files` is a glob from the directory of each spec, such as qc/*.sas or qc/**/*.R"
        raise make_input_error(message, fields.require_node("files").location)
    return fields.reject_unknown_keys(tab)


def _read_preview_rows(fields: MappingReader) -> int:
    row_count = fields.get_integer("preview_rows")
    if row_count is not None and row_count < 1:
        raise make_input_error(
            f"`preview_rows` must be 1 or more, got {row_count}",
            fields.require_node("preview_rows").location,
        )
    return row_count or SiteSettings.preview_rows
