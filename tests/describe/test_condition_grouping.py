"""The English of a generated condition, parsed independently, has the condition's truth table."""

import itertools
import operator
import random
import re

import pytest

import yamaa_docs
from tests.support.common import write_files
from yamaa_docs.analysis.simplification.conditions import simplify_condition
from yamaa_docs.describe.conditions import describe_condition
from yamaa_docs.describe.dataset_describer import DatasetDescriber
from yamaa_docs.describe.record_matching import describe_match_criteria
from yamaa_docs.model import formulas as tree
from yamaa_docs.model import operations as op
from yamaa_docs.prose.plain_text import render_line
from yamaa_docs.prose.tree import ListBlock, build_fragment

SPEC = """\
    yamaa: "1.0"
    type: spec
    domain: OUT
    keys: [ID]
    base: RAW
    input: {RAW: raw.csv, REC: rec.csv}
    output: {path: out.csv, columns: [ID, A, B, C]}
    columns:
      - {name: ID, type: int, derivation: RAW.ID}
      - {name: A, type: int, derivation: RAW.A}
      - {name: B, type: int, derivation: RAW.B}
      - {name: C, type: int, derivation: RAW.C}
"""
A, B, C = COLUMNS = [tree.Column(name, "int") for name in "ABC"]
RECORD_A, P, Q = FIELDS = [tree.Field("REC", name, "int") for name in "APQ"]
VALUES = (None, 1, 2, 3)
CASE_COUNT = 150
OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
RELATIONS = {"below": "<", "at most": "<=", "above": ">", "at least": ">="}
TERM = r"(?:\d|[A-Z]+(?:\.[A-Z])?)"


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    directory = tmp_path_factory.mktemp("conditions")
    write_files(directory, {"spec.yaml": SPEC})
    (study,) = yamaa_docs.load(directory / "spec.yaml")
    return DatasetDescriber(study, study.datasets["OUT"])._create_context("variable", "C")


def generate_condition(rng, references, depth):
    def generate_constant():
        return tree.Constant.from_value(rng.choice(VALUES[1:]))

    if depth and rng.random() < 0.8:
        if rng.random() < 0.15:
            return tree.Not(generate_condition(rng, references, depth - 1))
        operands = [
            generate_condition(rng, references, depth - 1) for _ in range(rng.choice((2, 2, 3)))
        ]
        return rng.choice((tree.AllOf, tree.AnyOf))(tuple(operands))
    left, right = rng.sample(references, 2)
    both_missing = tree.AllOf((tree.IsMissing(left), tree.IsMissing(right)))
    test = rng.choice(
        (
            tree.Comparison(rng.choice(list(OPERATORS)), left, generate_constant()),
            tree.Comparison(rng.choice(list(OPERATORS)), generate_constant(), left),
            tree.Comparison(rng.choice(list(OPERATORS)), left, right),
            tree.IsMissing(left),
            tree.IsMissing(left),
            tree.OneOf(left, tuple(generate_constant() for _ in range(rng.randint(1, 3)))),
            tree.InRange(left, generate_constant(), rng.choice((right, generate_constant()))),
            tree.AnyOf((tree.Comparison("=", left, right), both_missing)),
        )
    )
    return tree.Not(test) if rng.random() < 0.3 else test


def evaluate(node, row):
    """Evaluate `node` in three-valued logic, with None for a missing or unknown result."""
    match node:
        case tree.Constant(value):
            return value
        case tree.Column() | tree.Field():
            return row[node]
        case tree.IsMissing(operand):
            return evaluate(operand, row) is None
        case tree.Comparison(symbol, left, right):
            values = evaluate(left, row), evaluate(right, row)
            return None if None in values else OPERATORS[symbol](*values)
        case tree.OneOf(operand, values):
            return evaluate(tree.AnyOf([tree.Comparison("=", operand, x) for x in values]), row)
        case tree.InRange(operand, low, high):
            bounds = tree.Comparison(">=", operand, low), tree.Comparison("<=", operand, high)
            return evaluate(tree.AllOf(bounds), row)
        case tree.Not(operand):
            result = evaluate(operand, row)
            return None if result is None else not result
    results = [evaluate(operand, row) for operand in node.conditions]
    dominant = isinstance(node, tree.AnyOf)
    if dominant in results:
        return dominant
    return None if None in results else not dominant


class EnglishParser:
    """Parses a rendered condition. It has no precedence: "and" and "or" must not mix in a group.

    With `missing_meets_negation`, it misreads "X is not 1" as met by a missing X.
    """

    def __init__(self, text, names, missing_meets_negation):
        self.text = text
        self.names = names
        self.missing_meets_negation = missing_meets_negation

    def consume(self, pattern):
        match = re.match(pattern, self.text)
        if match:
            self.text = self.text[match.end() :]
        return match

    def parse_terms(self, text):
        return [
            tree.Constant.from_value(int(term)) if term.isdigit() else self.names[term]
            for term in re.findall(TERM, text)
        ]

    def parse_group(self):
        operands, conjunctions, subjects = [], set(), None
        while True:
            if self.consume(r"\("):
                operands.append(self.parse_group())
                assert self.consume(r"\)"), self.text
                subjects = None
            else:
                pattern = rf"{TERM}(?:(?:, {TERM})* (and|or) {TERM}(?= (?:is|are) [mp]))? "
                if match := self.consume(pattern):
                    subjects = self.parse_terms(match[0])
                    conjunctions.add(match[1])
                for subject, remaining_text in zip(subjects, itertools.repeat(self.text)):
                    self.text = remaining_text
                    operands.append(self.parse_test(subject, conjunctions))
            if not (match := self.consume(r",? (and|or) ")):
                break
            conjunctions.add(match[1])
        assert not {"and", "or"} <= conjunctions, "ungrouped conjunctions"
        return (tree.AnyOf if "or" in conjunctions else tree.AllOf)(tuple(operands))

    def parse_test(self, subject, conjunctions):
        test = self.parse_predicate(subject, conjunctions)
        if self.consume(r" \(or is missing\)"):
            return tree.AnyOf((test, tree.IsMissing(subject)))
        if self.consume(r" \(or both are missing\)"):
            both = tree.AllOf((tree.IsMissing(test.left), tree.IsMissing(test.right)))
            return tree.AnyOf((test, both))
        return test

    def parse_predicate(self, subject, conjunctions):
        self.consume("is |are ")
        if self.consume("missing"):
            return tree.IsMissing(subject)
        if self.consume("present"):
            return tree.Not(tree.IsMissing(subject))
        if match := self.consume(rf"({'|'.join(RELATIONS)}) {TERM}"):
            return tree.Comparison(RELATIONS[match[1]], subject, *self.parse_terms(match[0]))
        if match := self.consume(rf"equals {TERM}"):
            return tree.Comparison("=", subject, *self.parse_terms(match[0]))
        if match := self.consume(rf"from {TERM} to {TERM}"):
            return tree.InRange(subject, *self.parse_terms(match[0]))
        if match := self.consume(r"\d(?:(?:, \d)* (or) \d(?! [a-z]+s ))?"):
            conjunctions.add(match[1])
            return tree.OneOf(subject, self.parse_terms(match[0]))
        match = self.consume(rf"(?:not|differs from) {TERM}|neither \d nor \d|none of \d(?:, \d)+")
        assert match, self.text
        values = self.parse_terms(match[0])
        test = tree.Not(tree.OneOf(subject, values))
        if self.missing_meets_negation:
            return tree.AnyOf((test, *map(tree.IsMissing, (subject, *values))))
        return test


def parse_prose(prose, names, missing_meets_negation):
    """Parse a condition that is one line, or a list with its heading."""
    text = render_line(prose[0]).replace("This row's ", "").replace("this row's ", "")
    tests = []
    if keys := re.match(
        r"With the same (.+?)( \(missing matches missing(.*?)\))?(?= where|$)", text
    ):
        for name in re.findall("[A-Z]", keys[1]):
            operands = tree.Field("REC", name, "int"), tree.Column(name, "int")
            tests.append(tree.Comparison("=", *operands))
            if keys[2] and (not keys[3] or name in keys[3]):
                both_missing = tree.AllOf(tuple(map(tree.IsMissing, operands)))
                tests[-1] = tree.AnyOf((tests[-1], both_missing))
        text = text[keys.end() :]
    text = re.sub("^ ?[Ww]here ", "", text)
    if isinstance(prose[-1], ListBlock):
        group_class = {"all of these hold:": tree.AllOf, "any of these hold:": tree.AnyOf}[
            text.lower()
        ]
        items = [parse_prose(item, names, missing_meets_negation) for item in prose[-1].items]
        tests.append(group_class(tuple(items)))
    elif text:
        parser = EnglishParser(text, names, missing_meets_negation)
        tests.append(parser.parse_group())
        assert not parser.text
    return tree.AllOf(tuple(tests))


def assert_same_truth_table(content, condition, rows):
    prose = build_fragment(content)
    names = {"A": A, "B": B, "C": C, "REC.A": RECORD_A, "P": P, "Q": Q}
    expected = [evaluate(condition, row) is True for row in rows]
    for missing_meets_negation in (False, True):
        parsed = parse_prose(prose, names, missing_meets_negation)
        assert [evaluate(parsed, row) is True for row in rows] == expected, (prose, condition)


def list_rows(references):
    combinations = itertools.product(VALUES, repeat=len(references))
    return [dict(zip(references, values, strict=True)) for values in combinations]


def test_rendered_condition_and_negation_determine_all_three_results(context):
    rng, rows = random.Random(1), list_rows(COLUMNS)
    for _ in range(CASE_COUNT):
        condition = generate_condition(rng, COLUMNS, rng.randint(0, 3))
        for tested in (condition, tree.Not(condition)):
            assert_same_truth_table(describe_condition(tested, context), tested, rows)


def test_rendered_criteria_group_filter_after_keys_and_range(context):
    rng, references = random.Random(2), [A, B, *FIELDS]
    all_rows = list_rows(references)
    for _ in range(CASE_COUNT):
        condition = generate_condition(rng, [A, *FIELDS], rng.randint(0, 2))
        pairs = rng.sample([op.KeyPair("A", A), op.KeyPair("P", B)], rng.randint(0, 2))
        tests = [tree.Comparison("=", tree.Field("REC", x.field, "int"), x.value) for x in pairs]
        value_range = None
        if rng.random() < 0.5:
            value_range = op.Range(B, P, Q, True, rng.random() < 0.5)
            upper_operator = "<=" if value_range.includes_upper else "<"
            tests += [tree.Comparison(">=", B, P), tree.Comparison(upper_operator, B, Q)]
        match = op.Match(tuple(pairs))
        content = describe_match_criteria("REC", match, value_range, condition, context)
        assert_same_truth_table(content, tree.AllOf((*tests, condition)), rng.sample(all_rows, 150))


def test_simplification_preserves_true_results():
    rng, rows = random.Random(3), list_rows(COLUMNS)
    for _ in range(CASE_COUNT):
        condition = generate_condition(rng, COLUMNS, 3)
        simplified = simplify_condition(condition)
        for row in rows:
            assert (evaluate(simplified, row) is True) == (evaluate(condition, row) is True)
