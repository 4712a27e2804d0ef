"""Removal of e-mail addresses from people's names and from review comments.

All other text is published as typed: no pattern can tell an address from R's `fit@results.table`.
"""

import re

_REMOVAL_MARKER = "(e-mail address removed)"
_ADDRESS = r"(?:mailto:)?(?<![\w.%+-])(?P<user>[\w.%+-]+)@(?:[\w-]+\.)+[^\W\d_]{2,}\b"
_BARE_ADDRESS = re.compile(_ADDRESS)
_BRACKETED_ADDRESS = re.compile(rf"[<(]\s*{_ADDRESS}\s*[>)]")


def mask_email_addresses(comment: str) -> str:
    """Replace each address in `comment` with a visible marker."""
    return _BARE_ADDRESS.sub(_REMOVAL_MARKER, comment) if "@" in comment else comment


def strip_email_address(name: str) -> str:
    """Return "Jane Doe" for "Jane Doe <jd@example.org>", and "jd" for "jd@example.org"."""
    display_name = _BRACKETED_ADDRESS.sub("", name).strip() or name.strip("<>() ")
    return _BARE_ADDRESS.sub(r"\g<user>", display_name)
