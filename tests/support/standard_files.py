"""Invented terminology and guide tables with the headers of the published files."""

# One table row a line.
# ruff: noqa: E501

import csv
from pathlib import Path

import openpyxl


def parse_rows(text):
    return [line.split("|") for line in text.strip().splitlines()]


TERMS = parse_rows("""
Code|Codelist Code|Codelist Extensible (Yes/No)|Codelist Name|CDISC Submission Value|CDISC Synonym(s)|CDISC Definition|NCI Preferred Term
C66731||No|Sex|SEX|Sex|"Quoted at the start, and never closed|Sex
C16576|C66731||Sex|F|Female|A "bare" quotation|Female
C20197|C66731||Sex|M|Male|Größe|Male
C900||Yes|Tests|TESTCD|||Tests
C901|C900||Tests|ALT|||First
C902|C900||Tests|NA|||Second
C903|C900||Tests|Pa|||Third
C904|C900||Tests|10|||Fourth
""")
TABULATION_VARIABLES = parse_rows("""
Version|Variable Order|Class|Dataset Name|Variable Name|Variable Label|Type|CDISC CT Codelist Code(s)|Codelist Submission Values|Described Value Domain(s)|Value List|Role|CDISC Notes|Core
SDTMIG v3.4|1|Special-Purpose|DM|STUDYID|Studyid|Char|||||Identifier|A note, with; delimiters|Req
SDTMIG v3.4|2|Special-Purpose|DM|USUBJID|Usubjid|Char|||||Identifier||Req
SDTMIG v3.4|3|Special-Purpose|DM|SEX|Sex|Char|C700; C66731||||Record Qualifier||Req
SDTMIG v3.4|4|Special-Purpose|DM|AGE|Age|Num|||||Record Qualifier||Exp
SDTMIG v3.4|5|Special-Purpose|DM|HAT|Hat|Char||||Y; N|Record Qualifier||Perm
SDTMIG v3.4|1|Findings|LB|USUBJID|Usubjid|Char|||||Identifier||Req
SDTMIG v3.4|1|Relationship|SUPPQUAL|QNAM|Qnam|Char|||||Topic||Req
""")
TABULATION_DATASETS = parse_rows("""
Version|Class|Dataset Name|Dataset Label|Structure
SDTMIG v3.4|Special-Purpose|DM|Demographics|One each
""")
ANALYSIS_VARIABLES = parse_rows("""
Version|Data Structure Name|Variable Set|Variable Name|Variable Label|Type|CDISC CT Codelist Code(s)|CDISC CT Codelist Submission Value(s)|Described Value Domain(s)|Value List Value|Core|CDISC Notes
ADaMIG v1.3|Subject-Level Analysis Dataset|A|ARMxxP|Arm in Stage xx|Char|||||Req|
ADaMIG v1.3|Basic Data Structure|A|PARAMCD|Paramcd|Char|||||Req|
ADaMIG v1.3|Basic Data Structure|A|AVAL|Aval|Num|||||Cond|
ADaMIG v1.3|Basic Data Structure|A|PICKzzFL|Pick zz|Char||||Y|Cond|
ADaMIG v1.3|Basic Data Structure|A|SxxGyWw|Stage xx Group y Week w|Num|||||Perm|
ADaMIG v1.3|Basic Data Structure|A|*DY|{Day}|Num|||||Perm|
""")


def write_csv(path, rows, encoding="utf-8", **options):
    with Path(path).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **options).writerows(rows)
    return path


def write_nci_text(path, rows):
    Path(path).write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_workbook(path, **rows_by_sheet):
    """Write the sheets after a ReadMe sheet, with digits as numbers, as Excel stores them."""
    workbook = openpyxl.Workbook()
    workbook.active.append(["ReadMe"])
    for title, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append([int(cell) if str(cell).isdigit() else cell or None for cell in row])
    workbook.save(path)
    return path
