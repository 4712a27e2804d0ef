"""The identity of each page across builds, so that an open page can follow its dataset."""

from pathlib import Path
from typing import NamedTuple

from ..model.study import StudyLocation
from ..publication import Publication
from ..writers import paths


class PageKey(NamedTuple):
    study: StudyLocation | None
    """None for the list of studies."""
    path: str
    """Relative to the study's output directory."""
    dataset_name: str = ""
    spec_file: Path | None = None

    @property
    def id(self) -> str:
        """A token that is valid for the lifetime of the process."""
        return str(hash(self))


class PageIndex:
    """Remembers every page that any build had."""

    def __init__(self) -> None:
        self._current_paths: dict[PageKey, str] = {}
        self._keys_by_path: dict[str, PageKey] = {}
        self._keys_by_id: dict[str, PageKey] = {}

    def update_pages(self, publication: Publication) -> None:
        current_paths = {}
        if publication.has_multiple_studies:
            current_paths[PageKey(None, "")] = paths.get_studies_path(publication.has_root_study)
        for document in publication.studies:
            study = document.study
            keys = [PageKey(study.location, "index.html")]
            if study.project.codelists:
                keys.append(PageKey(study.location, "codelists.html"))
            keys += [
                PageKey(study.location, paths.get_page_path(name), name, dataset.file)
                for name, dataset in study.datasets.items()
            ]
            current_paths |= {key: document.output_prefix + key.path for key in keys}
        self._current_paths = current_paths
        self._keys_by_path |= {path: key for key, path in current_paths.items()}
        self._keys_by_id |= {key.id: key for key in current_paths}

    def get_key(self, path: str) -> PageKey | None:
        """Return the key of the page that is at `path`, or was there last."""
        return self._keys_by_path.get(path)

    def find_path(self, page_id: str) -> str | None:
        """Return the current path of the page `page_id`, or None if it has been removed."""
        if (old_key := self._keys_by_id.get(page_id)) is None:
            return None
        current_paths = self._current_paths
        if old_key in current_paths:
            return current_paths[old_key]
        best_key = max(current_paths, key=lambda key: _rank_match(old_key, key), default=None)
        if best_key is None or not _rank_match(old_key, best_key):
            return None
        return current_paths[best_key]

    def list_dataset_paths(self, dataset_name: str) -> list[str]:
        """Return the pages of the datasets named `dataset_name`, in any study."""
        pages = self._current_paths.items()
        return [path for key, path in pages if key.dataset_name == dataset_name]


def _rank_match(old_key: PageKey, new_key: PageKey) -> int:
    """Return 0 for unrelated pages. A spec may be moved, renamed, or listed in another project."""
    has_same_file = old_key.spec_file is not None and old_key.spec_file == new_key.spec_file
    if old_key.study == new_key.study:
        return 2 if has_same_file or old_key.path == new_key.path else 0
    return 1 if has_same_file else 0
