"""Invented values that suit the name and the domain of an input."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache

from .slices import Content

_NUMBERS_BY_NAME = (
    ("ONSET.*AGE", 23),
    ("AGE(?!N)", 54),
    ("HEIGHT(?!U)|HGT", 172),
    ("WEIGHT(?!U)|WGT", 72.5),
    ("BMI", 24.6),
    ("TEMP", 37.2),
    ("SYSBP", 124),
    ("DIABP", 78),
    ("PULSE", 68),
    ("VOLUME", 100),
    ("TARGET", 29),
    ("DY$|DAY|DUR", 15),
    ("SEQ|NUM$|ORD|(?<!RES|.MI|.LL|.UL)N$|GRADE|RepeatKey", 2),
    ("DOS|STRENGTH", 50),
    ("LO$|LOW|LLN", 10),
    ("HI$|HIGH|ULN", 60),
    ("BASE", 40),
    ("AVAL|RES", 42.5),
)
_DATES_BY_NAME = (
    ("BRTH|BIRTH|DOB", "1970-06-15"),
    ("TRTS|RFX?ST|REF|START", "2025-03-10"),
    ("EN?DT|END|STOP|LAST", "2025-04-21"),
)
_TEXTS_BY_NAME = (
    ("USUBJID", ("XYZ-101-1002", "XYZ-101-1003", "XYZ-101-1001")),
    ("STUDY(O?ID)?$", ("XYZ", "ABC")),
    ("ItemOID", ("IT.OTHER", "IT.COMMENT", "IT.STATUS")),
    ("OID$|RepeatKey", ("2", "3", "1")),
    ("DAT(?!A)|DTC", ("2025-03-24", "2025-03-31", "2025-03-17")),
    ("(?<!VERBA)TIM", ("08:30", "14:45", "07:15")),
    ("REAS", ("Adverse event", "Subject moved", "Lost to follow-up")),
    ("COUNTRY", ("USA", "FRA", "CAN")),
    ("CM(TRT|DECOD)|DRUG", ("Ibuprofen", "Paracetamol", "Aspirin")),
    ("SUBJ|PATNUM", ("1002", "1003", "1001")),
    ("SITE", ("101", "102", "103")),
    ("SEX", ("F", "M")),
    ("RACE", ("ASIAN", "WHITE", "BLACK OR AFRICAN AMERICAN")),
    ("FL$|YN$", ("Y", "N")),
    ("SEV", ("Moderate", "Severe", "Mild")),
    ("PARAMCD|TESTCD", ("ALT", "AST", "ALB")),
    ("VISIT|EVENT", ("Week 4", "Week 8", "Week 2")),
    ("ARM|TRT\\d*[PA]", ("Drug A", "Placebo", "Drug B")),
    ("SOC|BODSYS", ("Nervous system disorders", "Vascular disorders", "Cardiac disorders")),
    ("^(TERM|VERBATIM|LLT|PT)$|AE.*(TERM|DECOD|LLT)", ("Headache", "Nausea", "Dizziness")),
    ("DS(TERM|DECOD)", ("COMPLETED", "LOST TO FOLLOW-UP", "ADVERSE EVENT")),
    ("UNIT|RESU$", ("mg", "mL", "g")),
    ("ORRES|STRESC|RESULT", ("42.5", "45", "40")),
    ("LOC$", ("Left arm", "Right arm", "Back")),
    ("^LBTEST$", ("Albumin", "Bilirubin", "Calcium")),
    ("SEQ|KEY$|NUM$|NO$|ID$|IDVARVAL|Ordinal$", ("2", "3", "1")),
)
GENERIC_TEXTS = ("Text B", "Text C", "Text A")
_TEST_CODES_BY_PREFIX = {"VS": ("PULSE", "TEMP", "RESP")}
_NUMERIC_SUFFIXES = ("SEQ", "VISITNUM", "STRESN", "STNRLO", "STNRHI", "DY", "AVAL")
_DEFAULT_DATE = "2025-03-24"
_DAYS_PER_UNIT = {"day": 1, "week": 7, "hour": 1 / 24, "minute": 1 / 1440, "second": 1 / 86400}
_MONTHS_PER_UNIT = {"month": 1, "year": 12}


def _find_by_name[T](table: tuple[tuple[str, T], ...], label: str) -> T | None:
    name = label.rpartition(".")[2]
    # A suffix such as `_RAW` hides the end of the name, which many entries of `table` test.
    matches = (
        value
        for candidate in (name, name.rpartition("_")[0])
        for regex, value in table
        if re.search(regex, candidate, re.IGNORECASE)
    )
    return next(matches, None)


def guess_domain(label: str) -> str | None:
    """Return the domain that CDISC's naming conventions imply for `label`, if any."""
    if label.endswith(("DTC", "DT")):
        return "date"
    if label.endswith("DTM"):
        return "datetime"
    return "float" if label.endswith(_NUMERIC_SUFFIXES) else None


@cache
def list_texts(label: str) -> tuple[str, ...]:
    name = label.rpartition(".")[2]
    if test_codes := _TEST_CODES_BY_PREFIX.get(name.removesuffix("TESTCD")):
        return test_codes
    if texts := _find_by_name(_TEXTS_BY_NAME, label):
        return texts
    # Short entries of the numeric table, such as a final N, also match names of text.
    number = _find_by_name(_NUMBERS_BY_NAME, label)
    if number and number > 15:
        return tuple(f"{number + offset:g}" for offset in (0, 4, -4))
    return GENERIC_TEXTS


def has_specific_values(label: str, domain: str | None) -> bool:
    """Return whether `label` implies a value of `domain`, other than that of any measurement."""
    if domain in ("int", "float"):
        return _find_by_name(_NUMBERS_BY_NAME[:-1], label) is not None
    return domain not in (None, "str") or list_texts(label) != GENERIC_TEXTS


def choose_typical_value(label: str, domain: str, index: int) -> Content:
    """Return a value for `label`. Inputs with another `index` mostly get another value."""
    if domain in ("int", "float"):
        number = _find_by_name(_NUMBERS_BY_NAME, label) or 12.5 + 3 * index
        return int(number) if domain == "int" else number
    if domain in ("date", "datetime"):
        day = _find_by_name(_DATES_BY_NAME, label) or shift_value(_DEFAULT_DATE, 2 * index)
        return day if domain == "date" else f"{day}T{8 + index % 12:02}:30:00"
    return "08:30:00" if domain == "time" else list_texts(label)[0]


def parse_moment(value: Content) -> datetime | None:
    """Return `value` as a datetime if it is the text of a complete date or datetime."""
    if isinstance(value, str) and len(value) in (10, 16, 19) and value[4] == "-":
        with suppress(ValueError):
            return datetime.fromisoformat(value).replace(tzinfo=None)
    return None


def shift_value(value: Content, amount: float, unit: str = "day") -> Content:
    """Return the number or date `value` plus `amount`, or None if that does not exist."""
    if isinstance(value, int | float):
        return round(value + amount, 10)
    moment = parse_moment(value)
    if moment is None:
        return None
    with suppress(ValueError, OverflowError):
        if unit in _MONTHS_PER_UNIT:
            year, month = divmod(moment.month - 1 + int(amount) * _MONTHS_PER_UNIT[unit], 12)
            moment = moment.replace(year=moment.year + year, month=month + 1)
        else:
            moment += timedelta(seconds=round(amount * _DAYS_PER_UNIT[unit] * 86400))
        is_date = len(str(value)) == len(date.min.isoformat())
        return moment.date().isoformat() if is_date else moment.isoformat()
    return None
