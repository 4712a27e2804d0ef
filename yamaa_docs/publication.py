"""The writers' input: the studies with their sheets, history and reviews, computed on first use."""

from collections.abc import Collection, Sequence
from contextlib import closing
from copy import copy
from functools import cached_property
from pathlib import Path

from .analysis.lineage import Lineage
from .common.problems import InputError, Location, Problem
from .history.build_info import BuildInfo, get_build_info
from .history.cache import HistoryCache
from .history.git import GitError
from .history.snapshots import RepositoryCache
from .model.dataset import Dataset
from .model.output_prefixes import OutputPrefixes
from .model.study import MODELS, Study, StudyLocation
from .prose.tree import LinkTarget
from .reader.producers import ProducerFinder
from .reader.yaml_loader import YamlLoader
from .settings import Settings
from .standards.catalog import StandardCatalog
from .standards.model import StandardContent
from .submission.text_lengths import TextLengthCache
lazy from .describe.dataset_describer import DatasetDescriber, get_describer
lazy from .examples.generation import generate_examples
lazy from .examples.results import DatasetExamples
lazy from .history.release_tag import find_release_tag
lazy from .history.revisions import DatasetHistory, build_histories
lazy from .review.columns import add_review_columns
lazy from .review.fingerprint.calculator import FingerprintCalculator
lazy from .review.sign_offs import iterate_document_gaps, list_signature_rows
lazy from .review.status import ReviewState
lazy from .review.store import find_detached_entries, load_study_reviews
lazy from .sheets import build_dataset_sheets
lazy from .sheets.cover import UNRELEASED_VERSION, CoverFacts, CoverText, build_cover_text
lazy from .sheets.examples import RuleTables, build_example_tables, build_examples_sheet
lazy from .sheets.guide_cells import add_guide_cells
lazy from .sheets.layout import apply_layout
lazy from .sheets.overview import Revision
lazy from .sheets.sources import build_sources_sheet
lazy from .sheets.tables import Sheet
lazy from .standards.loader import load_standard_files
lazy from .submission.builder import build_define
lazy from .submission.model import Define


class PublicationCache:
    """Results that stay valid across publications. `serve` keeps one instance between reloads."""

    def __init__(self) -> None:
        self.history = HistoryCache()
        self.text_lengths = TextLengthCache()
        self.standards: dict[Path, tuple[object, StandardContent]] = {}


class DatasetDocument:
    def __init__(self, study: StudyDocument, dataset: Dataset) -> None:
        self.dataset = dataset
        self._study = study

    @cached_property
    def describer(self) -> DatasetDescriber:
        return get_describer(self._study.study, self.dataset)

    @property
    def title(self) -> str:
        label = self.dataset.metadata.label
        return f"{self.dataset.name}: {label}" if label else self.dataset.name

    @cached_property
    def sheets(self) -> list[Sheet]:
        """The sheets in the configured layout, with review columns if the study has reviews."""
        if self._study.review_state:
            return self._build_review_sheets(with_inputs=False)
        return self._apply_layout(self._base_sheets)

    @cached_property
    def sheets_for_review(self) -> list[Sheet]:
        """The sheets with the reviewer's input columns, and without the study's Issues sheet."""
        sheets = self._build_review_sheets(with_inputs=True)
        if self.example_tables:
            return [*sheets, build_examples_sheet(self.example_tables)]
        return sheets

    @cached_property
    def examples(self) -> DatasetExamples:
        """Runs the engine on first use. A parallel build assigns it in advance."""
        return generate_examples(self.dataset, self._study.study.project)

    @cached_property
    def example_tables(self) -> dict[LinkTarget, RuleTables]:
        """By the row that defines each rule. Empty unless the `examples` setting is on."""
        if not self._study.settings.examples:
            return {}
        return build_example_tables(self.dataset, self.examples)

    def _build_review_sheets(self, with_inputs: bool) -> list[Sheet]:
        state = self._study.review_state
        return self._apply_layout(
            add_review_columns(
                self._base_sheets, self.dataset.name, state, self._study.revisions, with_inputs
            )
        )

    @cached_property
    def _base_sheets(self) -> list[Sheet]:
        revisions = self._study.revisions[self.dataset.name]
        sheets = build_dataset_sheets(
            self.describer, revisions, self._study.settings.define_methods
        )
        self.describer.clear_caches()  # they are larger than the sheets
        return sheets

    def _apply_layout(self, sheets: list[Sheet]) -> list[Sheet]:
        if guide := self._study.standards.match_dataset(self._study.study, self.dataset):
            sheets = [
                add_guide_cells(sheet, self.dataset, guide) if sheet.kind == "mapping" else sheet
                for sheet in sheets
            ]
        return apply_layout(sheets, self.dataset, self._study.settings.layout)


class StudyDocument:
    def __init__(
        self,
        study: Study,
        settings: Settings,
        output_prefixes: OutputPrefixes,
        repository_cache: RepositoryCache,
        cache: PublicationCache,
        producer_finder: ProducerFinder,
        standards: StandardCatalog,
    ) -> None:
        self.standards = standards
        self._producer_finder = producer_finder
        self._repository_cache = repository_cache
        self._cache = cache
        self.study = study
        self.settings = settings
        self.output_prefix = output_prefixes.get_prefix(study.location)
        """The study's output subdirectory with a trailing slash, or "" for the root study."""
        self.known_prefixes = {self.output_prefix, output_prefixes.subdirectories[study.location]}
        """The prefixes by which a returned workbook may refer to the study."""
        self.git_errors: dict[str, Path] = {}
        """The first affected file by message. Computing `build_info` and `revisions` fills it."""
        self.render_warnings: list[Problem] = []
        """What a writer could not show. A writer that runs in a child process cannot add any."""
        self.precomputed_histories: dict[str, DatasetHistory] = {}
        """A parallel build sets this before `revisions` is first read."""
        self.submission_models: Sequence[str] = MODELS
        """The sections of `defines`. Each process of a parallel build can take a part."""
        self.lineage = study.get_cached(Lineage)
        self.datasets = {
            name: DatasetDocument(self, dataset) for name, dataset in study.datasets.items()
        }

    @cached_property
    def defines(self) -> list[Define]:
        """The submission model of each section that has datasets."""
        return [
            build_define(self.study, model, self._cache.text_lengths, self.settings.define_methods)
            for model in self.submission_models
            if self.study.get_model_datasets(model)
        ]

    @cached_property
    def sources_sheet(self) -> Sheet:
        return build_sources_sheet(self.study)

    @cached_property
    def build_info(self) -> BuildInfo:
        build_info = get_build_info(self.study, self._repository_cache)
        self._record_git_error(build_info.git_error, self.study.files[0])
        return build_info

    @cached_property
    def release(self) -> str | None:
        """The version tag of the specs or `UNRELEASED_VERSION`; None without `version_tags`."""
        if not (pattern := self.settings.version_tags):
            return None
        try:
            tag = find_release_tag(self.study, pattern, self._repository_cache)
        except GitError as error:
            self._record_git_error(str(error), self.study.files[0])
            return None
        return tag or UNRELEASED_VERSION

    def select_datasets(self, model: str | None) -> dict[str, DatasetDocument]:
        """Return the datasets of the section `model`, or all if `model` is None."""
        return {
            name: document
            for name, document in self.datasets.items()
            if model in (None, document.dataset.model)
        }

    def build_cover(self, model: str | None = None) -> CoverText:
        """Return the cover of the whole study, or of its section `model`."""
        dataset_names = list(self.select_datasets(model))
        facts = CoverFacts(
            release=self.release,
            specs_version=self.build_info.version,
            date_text=self.build_info.date_text,
            is_approved=not any(iterate_document_gaps(self.review_state, dataset_names)),
            signatures=list_signature_rows(self.review_state, dataset_names),
        )
        return build_cover_text(self.study, self.settings.title, facts, model)

    @cached_property
    def fingerprints(self) -> FingerprintCalculator:
        return FingerprintCalculator(self.study, self._producer_finder)

    @cached_property
    def review_state(self) -> ReviewState:
        reviews = load_study_reviews(self.study)
        return ReviewState(self.study, self.fingerprints, reviews, self.settings.approvers)

    @cached_property
    def revisions(self) -> dict[str, list[Revision]]:
        histories = self.precomputed_histories or self.build_dataset_histories()
        for name, dataset in self.study.datasets.items():
            self._record_git_error(histories[name].git_error, dataset.file)
        return {name: history.revisions for name, history in histories.items()}

    def build_dataset_histories(self, names: list[str] | None = None) -> dict[str, DatasetHistory]:
        """Read from git the history of the datasets `names`, or by default of all."""
        return build_histories(
            self.study,
            self.settings,
            self.build_info,
            self._repository_cache,
            self._cache.history,
            names,
        )

    def probe_repository(self) -> None:
        """List the commits. This finds every git error except an unreadable file revision."""
        if self.settings.history == "off":
            return
        repository_files = self._repository_cache.find_repository(self.study.directory)
        if repository_files is None:
            return
        try:
            _ = repository_files.repository.commits
        except GitError as error:
            self._record_git_error(str(error), self.study.files[0])

    def _record_git_error(self, message: str | None, file: Path) -> None:
        if message and self.settings.history != "off":
            self.git_errors.setdefault(message, file)


class Publication:
    def __init__(
        self,
        studies: Sequence[Study],
        settings: Settings,
        *,
        locations: Sequence[StudyLocation],
        reserved_directories: Collection[str],
        cache: PublicationCache,
        loader: YamlLoader,
    ) -> None:
        """Create the document of each of `studies`.

        `locations` also lists the studies that failed to load. No study's output subdirectory has
        a name in `reserved_directories`.
        """
        self.settings = settings
        self.output_prefixes = OutputPrefixes(locations, settings.directory, reserved_directories)
        self.has_multiple_studies = len(locations) > 1
        self.has_root_study = self.output_prefixes.root_location is not None
        self.standards = StandardCatalog(
            load_standard_files(settings.standards, cache.standards) if settings.standards else ()
        )
        self.repository_cache = RepositoryCache(cache.history.commits)
        """Shared by all studies, so that those in one repository share its git processes."""
        self.loader = loader
        producer_finder = ProducerFinder(loader, settings.directory, studies)
        self.studies = [
            StudyDocument(
                study,
                settings,
                self.output_prefixes,
                self.repository_cache,
                cache,
                producer_finder,
                self.standards,
            )
            for study in studies
        ]

    def belongs_to_skipped_study(self, output_path: str) -> bool:
        """Return False only if `output_path` is in the directory of a study without errors."""
        location = self.output_prefixes.find_location(output_path)
        return all(document.study.location != location for document in self.studies)

    def split_studies(self) -> list[Publication]:
        """Return two publications that have half of the studies each, or one for one study."""
        parts = [copy(self) for _ in self.studies[:2]]
        for index, part in enumerate(parts):
            part.studies = self.studies[index::2]
        return parts

    def precompute_build_info(self) -> None:
        """Compute what every format needs from git, and close git so that the process can fork."""
        for study in self.studies:
            _ = study.build_info
        self.repository_cache.close()

    def precompute_sheets(self) -> None:
        """Compute the rest of what needs git, and close git so that the process can fork."""
        for study in self.studies:
            _ = study.release
            _ = [document.sheets for document in study.datasets.values()]
        self.repository_cache.close()

    def check_history(self, read_revisions: bool = False) -> list[Problem]:
        """Return the git warnings without rendering. `read_revisions` finds all, but is slower."""
        with closing(self.repository_cache):
            for study in self.studies:
                study.probe_repository()
                if read_revisions:
                    _ = study.revisions
        return self.get_git_warnings()

    def check_reviews(self) -> list[Problem]:
        """Load the reviews.yaml of each study, and return its problems."""
        problems: list[Problem] = []
        for study in self.studies:
            try:
                state = study.review_state
                problems += find_detached_entries(study.study, state.reviews, state.issues)
            except InputError as error:
                problems += error.problems
        return list(dict.fromkeys(problems))

    def get_git_warnings(self) -> list[Problem]:
        """Return one warning for each distinct git error so far."""
        warnings: dict[str, Problem] = {}
        for study in self.studies:
            for error, file in study.git_errors.items():
                message = f"the revision history cannot be read: {error}"
                warnings.setdefault(error, Problem("warning", message, Location(file)))
        return list(warnings.values())
