"""What the sheets of a dataset retain, and their transfer between processes."""

import gc
import pickle
import weakref

import pytest

import yamaa_docs
from tests.support.common import DM, write_files
from yamaa_docs.describe.dataset_describer import get_describer
from yamaa_docs.sheets import build_dataset_sheets

SPEC = DM.replace("AGE]", "AGE, DOUBLED]") + (
    "  - {name: NEXT, type: float, derivation: AGE + 1}\n"
    "  - {name: DOUBLED, type: float, derivation: NEXT * 2}\n"
)


@pytest.fixture
def describer(tmp_path):
    """The describer of a dataset with an inlined variable. The garbage collector is disabled."""
    (study,) = yamaa_docs.load(write_files(tmp_path, {"dm.yaml": SPEC}))
    gc.disable()
    yield get_describer(study, study.datasets["DM"])
    gc.enable()


def test_clear_caches_frees_the_simplified_dataset(describer):
    sheets = build_dataset_sheets(describer, [])
    assert describer.analysis.dataset is not describer.dataset
    simplified = weakref.ref(describer.analysis.dataset)
    describer.clear_caches()
    assert simplified() is None
    assert build_dataset_sheets(describer, []) == sheets


def test_sheets_survive_pickling(describer):
    sheets = build_dataset_sheets(describer, [])
    assert pickle.loads(pickle.dumps(sheets)) == sheets
