"""Conventions: the default behaviour of each operation, stated once so that rules stay short."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from ..model import checks
from ..model import formulas as tree
from ..model import operations as op
from ..model.base import walk_nodes
from ..model.dataset import Dataset, Input, Lookup, RowTemplate
from ..prose.tree import (
    InlineContent,
    Prose,
    build_sentence,
    flatten_content,
    join_with_separator,
    prefix_label,
)
from .terms import (
    CAN_STOP_THE_RUN,
    ROW_TEMPLATES_TOPIC,
    STOP_THE_RUN,
    STOPS_THE_RUN,
    TEMPLATE,
    TEMPLATES,
)

type ConventionSubject = Literal["values", "working variables", "execution"]


class Convention(NamedTuple):
    topic: str
    text: str


class _Entry(NamedTuple):
    """A convention, and the model nodes that need it. Entries of one topic are concatenated."""

    topic: str
    text: InlineContent
    node_classes: tuple[type, ...] = ()
    """Empty if the entry applies to every document."""
    predicate: Callable[[Any], object] = lambda _: True
    """A further test of a node of `node_classes`."""
    is_sheet_only: bool = False
    """Whether a standalone rule omits the entry, because its own text already has that fact."""
    is_standalone_only: bool = False
    """Whether a document omits the entry, because a general convention has that fact."""
    subject: ConventionSubject = "values"
    """An entry on "execution" changes no value of a run that succeeds."""


def _has_division(formula: tree.Arithmetic | tree.Call) -> bool:
    if isinstance(formula, tree.Call):
        return formula.function == "MOD"
    return "/" in formula.operators


def _requires_unique_match(node: op.Read | Lookup | Input) -> bool:
    if isinstance(node, Input):
        return node.match is not None
    keeps_all_records = isinstance(node, Lookup) and node.is_record_set
    return not (keeps_all_records or node.selection.chooses_record)


_ENTRIES = (
    _Entry(
        "Rules",
        "Each rule is generated from the program that builds the dataset, and says what decides "
        "the value. Its details add ties, conversions and what stops the run, where they differ "
        "from these conventions.",
    ),
    _Entry(
        "Source",
        "The input fields that a value finally comes from, through lookups and other variables. "
        'Those after "Decided by" only choose a branch or a record. Keys are not listed.',
    ),
    _Entry(
        "Names",
        "A bare name is a variable of this dataset, on the same row. DM.AGE is the field AGE of "
        "the input or lookup DM. A working variable is not delivered; it is computed on every row, "
        "even where no rule reads it. Text constants are in quotes. "
        "Records are read from inputs; rows are made for this dataset.",
    ),
    _Entry(
        "Stops the run",
        "The program fails and no dataset is produced. This is never the same as a missing value. "
        "A row whose keys are missing or repeated stops the run.",
    ),
    _Entry(
        "Missing values",
        "Unless a rule or a convention says otherwise, a missing input gives a missing result. An "
        "empty field in an input file is missing, unless the Dataset sheet says otherwise.",
    ),
    _Entry(
        "Inputs",
        "The fields of a CSV or XML file are text, those of a dataset of this study have its "
        "types, and those of any other file the types stored in it, unless the Dataset sheet lists "
        "a type. A value that is not of its field's type stops the run.",
    ),
    _Entry(
        "Types",
        "Each result is converted to its variable's type before any other rule reads it. A value "
        'that does not fit stops the run, and is never rounded or trimmed: "007", "+5" and "1e3" '
        'are integers, but 2.5 and " 12" are not. A number becomes text in its shortest form: 2.0 '
        'gives "2". A date is YYYY-MM-DD, a time hh:mm:ss and a datetime YYYY-MM-DDThh:mm:ss; '
        "text must be complete to convert, except for the seconds. A format such as DATE9. only "
        "says how SAS shows a value.",
    ),
    _Entry(
        "Text",
        "Text is compared exactly: case and spaces count. It sorts character by character, digits "
        'before upper case before lower case, so "10" comes before "9". So do dates held as text: '
        "2025-03 comes before 2025-03-05, and that before 2025-03-05T08:00.",
    ),
    _Entry(
        "Conditions",
        'A test of a missing value is not met, except "is missing". Then "where" does not select '
        'the row or record, a rule goes on to its next branch or to "otherwise", and a check '
        "fails.",
    ),
    _Entry(
        "Conditions",
        'Parentheses group tests. "From 4 to 12" includes both ends.',
    ),
    _Entry(
        "Empty text",
        '"" is empty text, which is not missing.',
        (tree.Constant,),
        lambda constant: constant.value == "",
    ),
    _Entry(
        "Branches",
        "Branches are tested in the order written, and the first that is met gives the result.",
        (op.Case,),
        lambda case: len(case.branches) > 1,
    ),
    _Entry(
        "Conditions",
        'A test of a missing value is not met, except "is missing".',
        (tree.Comparison, tree.OneOf, tree.InRange, tree.Like, tree.Matches),
        is_standalone_only=True,
    ),
    _Entry(
        "Recodes",
        '"A" → 1 means that "A" gives 1.',
        (op.Recode, op.Decode),
        is_sheet_only=True,
    ),
    _Entry(
        "Recodes",
        t"A non-missing value that is not listed {STOPS_THE_RUN}, unless the rule or its details "
        t"give it a result.",
        (op.Recode, op.Decode),
        lambda recode: isinstance(recode, op.Decode) or recode.unmapped is None,
    ),
    _Entry(
        "Recodes",
        '"Ignoring case" applies to the letters A to Z.',
        (op.Recode,),
        lambda recode: not recode.case_sensitive,
    ),
    _Entry(
        "Arithmetic",
        "Arithmetic is in double precision, and nothing is rounded unless a rule says so. "
        "Unless stated otherwise, a missing operand gives missing.",
        (tree.Arithmetic, tree.Call),
    ),
    _Entry(
        "Arithmetic",
        t"Dividing a non-missing value by 0 {STOPS_THE_RUN}, unless stated otherwise.",
        (tree.Arithmetic, tree.Call),
        _has_division,
    ),
    _Entry(
        "Rounding",
        "Halves round away from zero, and so does what falls short of a half only by "
        "floating-point error: 1.005 gives 1.01.",
        (op.Round, op.DecimalText),
    ),
    _Entry("Rounding", "A zero written as text has no minus sign.", (op.DecimalText,)),
    _Entry(
        "Concatenation",
        t"Nothing is put between the parts. A missing part {STOPS_THE_RUN}, unless the rule or "
        t"its details give a result.",
        (op.TextTemplate,),
    ),
    _Entry("Letter case", "Only the letters A to Z change case.", (op.LetterCase,)),
    _Entry(
        "Letter case",
        'Proper case has a capital at the start and after a space, a tab, "/", "-", "(" or ".", '
        "and the rest in lower case.",
        (op.LetterCase,),
        lambda letter_case: letter_case.to == "proper" and letter_case.delimiters is None,
    ),
    _Entry("Padding", "Padding never cuts longer text.", (op.Pad, op.DecimalText)),
    _Entry(
        "Parts of text",
        "Characters are counted from 1. Text that ends early gives the characters that it has, or "
        "missing if it has none of them.",
        (op.Substring,),
        lambda substring: substring.start is not None,
    ),
    _Entry(
        "Parts of text",
        "Where text is broken into pieces, each takes as many whole words as fit, and the spaces "
        "at a break are dropped. A longer word starts a new piece and is cut. A piece that does "
        "not exist is missing.",
        (op.Substring,),
        lambda substring: substring.start is None,
    ),
    _Entry(
        "Patterns",
        "A regular expression may match anywhere in the text, unless it says where with ^ or $.",
        (op.Extract, op.Replace, tree.Matches, checks.MatchesPattern),
    ),
    _Entry(
        "Patterns",
        t"Where a rule takes a part of a text by searching it, text with no match "
        t"{STOPS_THE_RUN}, unless the rule or its details give a result.",
        (op.Extract,),
        lambda extract: extract.no_match is None,
    ),
    _Entry(
        "Dates from text",
        t"ISO 8601 text is read up to its first gap: 2025---15 counts as 2025. A date that lacks "
        t"a part is missing, unless the rule imputes that part; text with no year gives a missing "
        t"date. Text that is not an ISO 8601 date {STOPS_THE_RUN}, unless the rule or its "
        t"details give a result.",
        (op.DatePart, op.Impute, op.Precision),
        lambda node: not (isinstance(node, op.DatePart) and node.source.type in tree.TEMPORAL),
    ),
    _Entry(
        "Imputation limits",
        '"Not before" or "not after" a limit replaces an imputed value beyond the limit with the '
        "limit, but only if every collected part matches it: a limit of 2025-03-10 applies to 2025 "
        "and 2025-03, not to 2025-02. A missing limit has no effect, and no limit applies to the "
        "value taken for a missing source.",
        (op.Impute,),
        lambda impute: impute.not_before or impute.not_after,
    ),
    _Entry(
        "Imputation flags",
        'A date imputation flag is "D" if only the day was imputed, "M" if the month and day were, '
        '"Y" if the whole date was, and otherwise missing. It follows the parts that were not '
        "collected, even if a limit applied.",
        (op.ImputationFlag,),
        lambda flag: flag.part == "date",
    ),
    _Entry(
        "Imputation flags",
        'A time imputation flag is "H" if the whole time was imputed, "M" if the minutes and '
        'seconds were, "S" (where the rule lists it) if only the seconds were, and otherwise '
        "missing. It follows the parts that were not collected, even if a limit applied. Since "
        'yamaa 0.9, a datetime read from text without seconds also gives "S".',
        (op.ImputationFlag,),
        lambda flag: flag.part != "date",
    ),
    _Entry(
        "Precision",
        'The collected precision of a date is its finest part before any gap: "year", "month" or '
        '"day", or "none" if it has no year. For a datetime it can also be "hour", "minute" or '
        '"second".',
        (op.Precision,),
    ),
    _Entry(
        "Study day",
        "The reference date is day 1 and the day before it is day -1. There is no day 0.",
        (op.StudyDay,),
    ),
    _Entry(
        "Intervals",
        "A difference of dates is in days.",
        (op.TemporalDifference,),
        lambda difference: difference.type == "date" and difference.unit == "day",
    ),
    _Entry(
        "Intervals",
        "Completed weeks, months or years are counted from the earlier date, and are negative if "
        "the end is before the start. A month or a year is complete on the same day of the month, "
        "or on the last day of a month that has no such day.",
        (op.TemporalDifference,),
        lambda difference: difference.type == "date" and difference.unit != "day",
    ),
    _Entry(
        "Intervals",
        "A difference of datetimes is not rounded, and its days have 24 hours.",
        (op.TemporalDifference,),
        lambda difference: difference.type == "datetime",
    ),
    _Entry(
        "Intervals",
        "Where adding months or years gives a day that the month lacks, its last day is taken.",
        (op.Shift,),
        lambda shift: shift.unit in ("month", "year"),
    ),
    _Entry(
        "ISO 8601 text from parts",
        t"Numbers are padded with zeros. The first missing part ends the text, unless the rule "
        t"writes a hyphen for it; with no part to write, the result is missing. An impossible "
        t"part, or one held as text without all its digits (3 for 03), is invalid and "
        t"{STOPS_THE_RUN}, unless the rule or its details give a result.",
        (op.IsoText,),
    ),
    _Entry(
        "Rewritten dates",
        "MON is a month's first three letters, in any letter case.",
        (op.DateText,),
        lambda date_text: any("mon" in form for form in date_text.forms),
    ),
    _Entry(
        "Rewritten dates",
        "ISO 8601 text may be partial or have a time, and is kept as it is.",
        (op.DateText,),
        lambda date_text: "iso" in date_text.forms,
    ),
    _Entry(
        "Rewritten dates",
        t"Text in no listed form, with a digit left out or with an impossible date is invalid and "
        t"{STOPS_THE_RUN}, unless the rule or its details give a result.",
        (op.DateText,),
    ),
    _Entry(
        "Durations",
        "An amount is written in days, hours, minutes and seconds, without zero parts or trailing "
        "zeros: 90 minutes is PT1H30M, and 0 is PT0S. A negative amount starts with a minus sign.",
        (op.DurationText,),
    ),
    _Entry(
        "Durations",
        t"A duration such as PT1H30M or P2W is read without rounding. Other text, or a duration "
        t"with years or months, is invalid and {STOPS_THE_RUN}, unless the rule or its details "
        t"give a result.",
        (op.DurationValue,),
    ),
    _Entry(
        "Durations",
        "The time between two dates is written as completed years and months, then the days left, "
        "without zero parts: P1Y2M3D, or P0D. A month is complete on the same day of the month, or "
        "on the last day of a month that has no such day. If the end is before the start, the time "
        "is counted the other way and starts with a minus sign.",
        (op.CalendarDuration,),
    ),
    _Entry(
        "ODM items",
        t"An item is read from all the records with this row's keys where there is one row for "
        t"each distinct key, from the records of this row's group where a row stands for a group, "
        t"and otherwise from the same occurrence of the item group as this row's record. It is "
        t"text, and missing if there is no such record. Two records of the item {STOP_THE_RUN}, "
        t"even if they agree.",
        (op.OdmItem,),
    ),
    _Entry(
        "Matching records",
        '"With the same ..." compares the fields of a record with this row\'s values.',
        (op.Match, op.Read, Lookup),
        is_sheet_only=True,
    ),
    _Entry(
        "Matching records",
        "A record can match even if it makes no row. Unless stated otherwise, a "
        "missing key matches nothing, and no match gives missing.",
        (op.Match, op.Read, Lookup),
        lambda node: not (isinstance(node, Lookup) and node.is_record_set),
    ),
    _Entry(
        "Matching records",
        t"Where one record is read, two matches {STOP_THE_RUN}, unless the rule chooses one.",
        (op.Read, Lookup, Input),
        _requires_unique_match,
    ),
    _Entry(
        "Matching records",
        'An input has one join, stated with the input. A "where" after one of its fields narrows '
        "the records that this join matches.",
        (op.Read,),
        lambda read: read.selection.filter,
    ),
    _Entry(
        "Matching records",
        '"Matching" records are those that the join of their input finds.',
        (op.Aggregate,),
        lambda aggregate: aggregate.match,
        is_sheet_only=True,
    ),
    _Entry(
        "Matching records",
        'In the "where" that selects records, a bare name that is no variable of this dataset is '
        "a field of those records.",
        (op.Match, op.Read, op.Aggregate, Lookup),
        is_sheet_only=True,
    ),
    _Entry(
        "Matching records",
        "Of records that tie, the first in the input is taken, or the last where the rule says so.",
        (op.Selection,),
        lambda selection: selection.chooses_record,
    ),
    _Entry(
        "Summaries",
        "A summary skips missing values. With no record it is missing, even if it is a count or a "
        "sum.",
        (op.Aggregate,),
    ),
    _Entry(
        "Summaries",
        "If all its values are missing, it is missing too, but a number of values is then 0.",
        (op.Aggregate,),
    ),
    _Entry(
        "Summaries",
        "A summary of rows is also given to the rows that do not meet its condition.",
        (op.Aggregate,),
        lambda aggregate: aggregate.source is None and aggregate.filter,
    ),
    _Entry(
        "Summaries",
        t'Where a rule takes a value "of the row" or "of the record" that it describes, or "the '
        t'one value", two such rows or records {STOP_THE_RUN}, even if they agree.',
        (tree.Reduction,),
        lambda reduction: reduction.function == "ONLY",
    ),
    _Entry(
        "Order",
        '"By A and B" sorts in ascending order of A, with ties broken by B.',
        (op.OrderTerm,),
        is_sheet_only=True,
    ),
    _Entry(
        "Order",
        "Unless stated otherwise, a missing value is the lowest or earliest, and so is taken "
        "where that is asked for.",
        (op.OrderTerm,),
        lambda term: term.missing_first != term.descending,
    ),
    _Entry(
        "Order",
        'Where a rule takes "every row" or "a row" by rank, all rows that tie are taken.',
        (op.Rank,),
    ),
    _Entry(
        "Order",
        'In a sequence, rows that tie keep their order, and "the row" is the first of them.',
        (op.RowNumber, op.RowValue, op.CarryForward),
    ),
    _Entry(
        "Order",
        "Joined values that tie keep the order of their records.",
        (op.Aggregate,),
        lambda aggregate: aggregate.order,
    ),
    _Entry(
        "Groups of rows",
        t'"Within USUBJID" and "the rows with the same USUBJID" mean all such rows, of all '
        t"{TEMPLATES} unless stated otherwise, including this row and those that take another "
        t"branch of the rule. Two missing values count as the same.",
        (op.Window, op.Aggregate),
        lambda node: isinstance(node, op.Window) or node.source is None,
    ),
    _Entry(
        "Groups of rows",
        "Sequence numbers and ranks start at 1.",
        (op.RowNumber, op.Rank),
    ),
    _Entry(
        "Groups of rows",
        'Where a rule counts or looks "among rows where" a condition holds, the other rows get '
        "missing, unless the rule gives them a result.",
        (op.Window,),
        lambda window: window.filter,
    ),
    _Entry(
        "Groups of rows",
        "With no previous or next row to read, the result is missing; a missing value in that "
        "row is not skipped.",
        (op.RowValue,),
    ),
    _Entry(
        "Baseline flags",
        t"The other rows are missing. A tie for the flagged row {STOPS_THE_RUN}. If no row "
        t"qualifies, none is flagged.",
        (op.BaselineFlag,),
    ),
    _Entry(
        ROW_TEMPLATES_TOPIC,
        "Each template adds its own rows, in the order of its input; the dataset's own sort comes "
        "last. A line of a rule that starts with a template's name or quoted code applies to that "
        "template's rows.",
        (RowTemplate,),
        is_sheet_only=True,
    ),
    _Entry(
        ROW_TEMPLATES_TOPIC,
        "A working variable is computed even on rows whose rules do not read it, and is missing "
        "on the rows that it does not list.",
        (RowTemplate,),
        subject="working variables",
    ),
    _Entry(
        ROW_TEMPLATES_TOPIC,
        t"What a {TEMPLATE} sets is worked out before its condition is tested, so a record that "
        t"is then left out {CAN_STOP_THE_RUN}.",
        (RowTemplate,),
        lambda template: template.filter,
        subject="execution",
    ),
    _Entry(
        ROW_TEMPLATES_TOPIC,
        "Where a row stands for a group of records, a field that they are grouped by has the "
        "group's value, and two missing values count as the same.",
        (RowTemplate,),
        lambda template: template.group_by,
    ),
    _Entry(
        "Rows from keys",
        t"Where there is one row for each distinct key, rows come in order of first appearance. A "
        t"field of the row's records gives their one non-missing value, or missing if there is "
        t"none; two different values {STOP_THE_RUN}.",
        (Dataset,),
        lambda dataset: not dataset.templates,
    ),
    _Entry(
        "Qualifiers",
        '"Qualifier X of" a lookup is QVAL of its record whose QNAM is "X".',
        (tree.Field,),
        lambda field: field.name == "QVAL",
    ),
    _Entry(
        "Project functions",
        "The code of a project function is outside the spec.",
        (op.FunctionCall,),
    ),
)

_CONVERSIONS: frozendict[str, InlineContent] = frozendict(
    str='text; a number takes its shortest form, so 2.0 gives "2".',
    int=t"an integer, without rounding; any other value {STOPS_THE_RUN}, unless stated otherwise.",
    float=t"a number; any other value {STOPS_THE_RUN}, unless stated otherwise.",
    date=t"a date (YYYY-MM-DD); any other value {STOPS_THE_RUN}, unless stated otherwise.",
    datetime=t"a datetime (YYYY-MM-DDThh:mm, with or without seconds); any other value "
    t"{STOPS_THE_RUN}, unless stated otherwise.",
    time=t"a time (hh:mm, with or without seconds); any other value {STOPS_THE_RUN}, unless "
    t"stated otherwise.",
)

INFERRED_ORIGIN_NOTE = (
    "An origin in italics is inferred from the rule; the spec does not declare it."
)


def list_conventions(datasets: Iterable[Dataset]) -> list[Convention]:
    """Return the general conventions, and those of the operations that `datasets` use."""
    indexes = {*dataset.get_cached(_find_dataset_entries) for dataset in datasets}
    conventions = _merge_entries(
        entry
        for index, entry in enumerate(_ENTRIES)
        if (index in indexes or not entry.node_classes) and not entry.is_standalone_only
    )
    return [
        Convention(str(topic), "".join(map(str, flatten_content([content]))))
        for topic, content in conventions.items()
    ]


def describe_node_conventions(
    nodes: Iterable[object], omitted_subjects: tuple[ConventionSubject, ...] = ()
) -> tuple[Prose, ...]:
    """Describe the conventions of `nodes`, as from `walk_nodes`, without the general ones."""
    return _describe_entries(_find_entries(nodes), omitted_subjects)


def describe_conversion_convention(conversions: Iterable[tuple[str, tree.ValueType]]) -> Prose:
    """Describe the part of the "Types" convention for `conversions`: a name and its target type."""
    names_by_type: dict[str, list[str]] = {}
    for name, value_type in conversions:
        if value_type and value_type in _CONVERSIONS:
            names_by_type.setdefault(value_type, []).append(name)
    sentences = [
        t"The value of {', '.join(names)} is converted to {_CONVERSIONS[value_type]}"
        for value_type, names in names_by_type.items()
    ]
    return _describe_topic("Types", join_with_separator(sentences, " ")) if sentences else ()


@lru_cache(maxsize=512)
def _describe_entries(
    indexes: frozenset[int], omitted_subjects: tuple[ConventionSubject, ...]
) -> tuple[Prose, ...]:
    entries = (_ENTRIES[index] for index in sorted(indexes))
    conventions = _merge_entries(
        entry
        for entry in entries
        if not entry.is_sheet_only and entry.subject not in omitted_subjects
    )
    return tuple(_describe_topic(topic, content) for topic, content in conventions.items())


def _describe_topic(topic: str, content: InlineContent) -> Prose:
    return prefix_label(topic, build_sentence(content))


def _find_dataset_entries(dataset: Dataset) -> frozenset[int]:
    other_roots = (
        dataset.filter,
        dataset.output,
        dataset.inputs,
        *(check for _, check in dataset.get_all_checks()),
        *(template.filter for template in dataset.templates),
    )
    rule_nodes = [*nodes for nodes in dataset.nodes_by_owner.values()]
    return _find_entries([dataset, *rule_nodes, *dataset.templates, *walk_nodes(other_roots)])


def _find_entries(nodes: Iterable[object]) -> frozenset[int]:
    """Return the indexes in `_ENTRIES` of the entries that `nodes` need."""
    indexes = set()
    for node in nodes:
        node_class: type = type(node)
        for index in _list_entry_indexes(node_class):
            if index not in indexes and _ENTRIES[index].predicate(node):
                indexes.add(index)
    return frozenset(indexes)


@cache
def _list_entry_indexes(node_class: type) -> list[int]:
    return [index for index, entry in enumerate(_ENTRIES) if node_class in entry.node_classes]


def _merge_entries(entries: Iterable[_Entry]) -> dict[str, InlineContent]:
    """Return the concatenated texts of `entries`, by topic."""
    texts_by_topic: dict[str, list[InlineContent]] = {}
    for entry in entries:
        texts_by_topic.setdefault(entry.topic, []).append(entry.text)
    return {topic: join_with_separator(texts, " ") for topic, texts in texts_by_topic.items()}
