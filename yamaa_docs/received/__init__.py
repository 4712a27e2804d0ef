"""The metadata of a define.xml or a Pinnacle 21 workbook: its readers and its comparison."""
