"""Prose and metadata arranged as the tables that every format lays out."""

from collections.abc import Sequence

from ..describe.dataset_describer import DatasetDescriber
from ..describe.definitions import DefinitionExpander
from ..model.metadata import MethodSource
from .logic import build_checks_sheet, build_lookups_sheet, build_recodes_sheet, build_rows_sheet
from .methods import MethodColumn
from .overview import Revision, build_dataset_sheet, build_history_sheet
from .tables import Sheet
from .terminology import build_codelists_sheet, build_value_level_sheet
from .variables import build_mapping_sheet, build_working_sheet

_COMPUTATION_RANKS = frozendict(dataset=0, rows=1, lookups=2)


def build_dataset_sheets(
    describer: DatasetDescriber,
    revisions: Sequence[Revision],
    method_source: MethodSource = "authored",
) -> list[Sheet]:
    """Return the non-empty sheets of a dataset, in reading order."""
    methods = MethodColumn(describer.study, describer.dataset, method_source)
    sheets = (
        build_dataset_sheet(describer),
        build_mapping_sheet(describer, DefinitionExpander(describer), methods),
        build_working_sheet(describer),
        build_rows_sheet(describer),
        build_lookups_sheet(describer),
        build_value_level_sheet(describer, methods),
        build_codelists_sheet(describer),
        build_recodes_sheet(describer),
        build_checks_sheet(describer),
        build_history_sheet(revisions),
    )
    return [sheet for sheet in sheets if sheet.tables]


def sort_in_computation_order(sheets: Sequence[Sheet]) -> list[Sheet]:
    """Return `sheets` with the inputs, the rows and the lookups before the variables."""
    last_rank = len(_COMPUTATION_RANKS)
    return sorted(sheets, key=lambda sheet: _COMPUTATION_RANKS.get(sheet.kind, last_rank))
