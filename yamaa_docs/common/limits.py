"""Upper limits on input, far above real use, so that a pathological file is rejected quickly."""

FILE_BYTES = 8 * 1024 * 1024
YAML_DEPTH = 100
EXPRESSION_DEPTH = 50
LAYER_DEPTH = 50
LOOKUP_DEPTH = 20
"""The length of a chain of lookups that read one another."""
WORKBOOK_UNPACKED_BYTES = 128 * 1024 * 1024
"""The uncompressed size of an imported workbook. 30,000 variables take about 30 MB."""
METADATA_FILE_BYTES = 64 * 1024 * 1024
"""The size of a define.xml or a Pinnacle 21 workbook that `diff` reads."""
METADATA_ITEMS = 200_000
"""The variables and value-level entries of a define.xml, or the rows of one sheet."""
STANDARD_FILE_BYTES = 64 * 1024 * 1024
"""The size of a terminology or guide file."""
STANDARD_ROWS = 500_000
"""The rows of one table of a terminology or guide file. SDTM terminology has about 45,000."""
