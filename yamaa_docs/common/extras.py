"""The command that installs an optional part of yamaa-docs."""

import json
from importlib import metadata
from pathlib import Path


def format_install_command(extra: str) -> str:
    """Return the pip command for `extra`, with the source that yamaa-docs was installed from."""
    directory = Path(__file__).parents[2]
    if (directory / "pyproject.toml").is_file():
        return f'pip install "{directory}[{extra}]"'
    origin = json.loads(metadata.distribution("yamaa-docs").read_text("direct_url.json") or "{}")
    if "dir_info" in origin:
        return f'pip install "{Path.from_uri(origin["url"])}[{extra}]"'
    if "archive_info" in origin:
        return f'pip install "yamaa-docs[{extra}] @ {origin["url"]}"'
    if vcs_info := origin.get("vcs_info"):
        url = f"{vcs_info['vcs']}+{origin['url']}@{vcs_info['commit_id']}"
        return f'pip install "yamaa-docs[{extra}] @ {url}"'
    return f'pip install ".[{extra}]" in the yamaa-docs source directory'
