"""Validation of a finished submission model against the rules that the schema does not enforce."""

from ...model.study import Study
from ..finding_collector import FindingCollector
from ..model import Define
from .codelists import check_codelists
from .datasets import check_datasets
from .declarations import check_declarations
from .derivations import check_derivations
from .document import check_document
from .domains import check_domains
from .origins import check_origins
from .results import check_results
from .texts import check_texts
from .transport import check_transport
from .variables import check_variables


def check_rules(define: Define, study: Study, collector: FindingCollector) -> None:
    """Report to `collector` each rule that `define` violates."""
    check_document(define, collector)
    check_datasets(define, collector)
    check_variables(define, collector)
    check_origins(define, collector)
    check_codelists(define, collector)
    check_results(define, collector)
    check_domains(define, collector)
    check_declarations(define, collector)
    check_derivations(define, study, collector)
    check_texts(define, collector)
    check_transport(define, collector)
