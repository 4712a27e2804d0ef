"""The sequence of passes that simplifies one dataset."""

from ...model.dataset import Dataset
from .date_differences import rewrite_lookup_differences
from .working_variables import SimplifiedDataset, inline_working_variables


def simplify_dataset(dataset: Dataset) -> SimplifiedDataset:
    return inline_working_variables(rewrite_lookup_differences(dataset))
