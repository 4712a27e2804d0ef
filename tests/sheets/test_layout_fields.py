"""The values of the setting `layout.add.field`."""

from yamaa_docs.settings.layout import VARIABLE_FIELDS
from yamaa_docs.sheets.layout import FIELD_GETTERS


def test_every_accepted_field_has_a_getter():
    assert set(FIELD_GETTERS) == set(VARIABLE_FIELDS)
