"""Removal of comments from YAML text."""

import re

import yaml

_COMMENT = re.compile(r"[ \t]*#[^\n]*")


def strip_yaml_comments(text: str) -> str:
    """Return `text` without comments, preserving line numbers. Raise yaml.YAMLError.

    The scanner locates the scalars, since a `#` inside one is not a comment.
    """
    last_hash_index = text.rfind("#")
    if last_hash_index < 0:
        return text
    yaml.CBaseLoader(text).raw_scan()  # validates all of `text` without creating tokens
    segments = []
    position = 0
    for token in yaml.scan(text, Loader=yaml.CBaseLoader):
        if type(token) is not yaml.ScalarToken:
            continue
        assert token.start_mark and token.end_mark
        start, end = token.start_mark.index, token.end_mark.index
        if start > last_hash_index:
            break
        if "#" not in token.value:
            continue
        if token.style in ("|", ">"):  # the header line of a block scalar may end in a comment
            start = text.index("\n", start)
        segments += [_COMMENT.sub("", text[position:start]), text[start:end]]
        position = end
    return "".join(segments) + _COMMENT.sub("", text[position:])
