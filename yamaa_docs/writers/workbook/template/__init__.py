"""Filling of a sponsor's .xlsx template.

XlsxWriter writes the workbook as usual, with each mapping laid out for the template's columns. Its
sheets are then merged into the template's own XML parts, so whatever is not understood is kept.
"""
