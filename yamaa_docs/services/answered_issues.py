"""Loading of the reviews of both sides of a `diff`, to name the issue that a change answers."""

from ..common.problems import InputError, Problem
from ..diff.changes import Change
from ..diff.matching import MatchedPair
from ..model.study import Study
from ..reader.yaml_loader import YamlLoader
from ..review.entries import Review
from ..review.redline_links import AnsweredIssues
from ..review.store import FILE_NAME, get_reviews_path, is_review_for_study, parse_reviews_tree


class AnsweredIssueFinder:
    def __init__(self, old_loader: YamlLoader, new_loader: YamlLoader) -> None:
        self._old_loader = old_loader
        self._new_loader = new_loader
        self._issues_by_study: dict[int, AnsweredIssues] = {}
        self.warnings: list[Problem] = []

    def find_issue_ids(
        self, studies: MatchedPair[Study], dataset_name: str, change: Change
    ) -> list[str]:
        old, new = studies
        if old is None or new is None:
            return []
        if id(new) not in self._issues_by_study:
            old_reviews = self._load_reviews(old, self._old_loader)
            issues = AnsweredIssues(old_reviews, self._load_new_reviews(new), old.digest)
            self._issues_by_study[id(new)] = issues
        return self._issues_by_study[id(new)].find_issue_ids(dataset_name, change)

    def _load_new_reviews(self, study: Study) -> list[Review]:
        """Add the later replies on this version: a reply is often committed after its fix."""
        reviews = self._load_reviews(study, self._new_loader)
        review_ids = {review.id for review in reviews}
        return reviews + [
            review
            for review in self._load_reviews(study, YamlLoader())
            if review.id not in review_ids
            and (review.file_digest or review.specs_version == study.digest)
        ]

    def _load_reviews(self, study: Study, loader: YamlLoader) -> list[Review]:
        if not loader.is_directory(study.directory):
            return []
        _, file_names = loader.list_directory(study.directory)
        if FILE_NAME not in file_names:
            return []
        path = get_reviews_path(study)
        try:
            reviews = parse_reviews_tree(loader.load_tree(path), path)
        except InputError as error:
            cause = error.problems[0]
            message = f"the redline names no issues from this file: {cause.message}"
            warning = cause._replace(severity="warning", message=message)
            if warning not in self.warnings:
                self.warnings.append(warning)
            return []
        return [review for review in reviews if is_review_for_study(review, study)]
