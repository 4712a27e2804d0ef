"""A reviewer who uses the site in Chromium."""

import json

from playwright.sync_api import expect

_BUTTON_LABELS = {"Approved": "Approve", "Change requested": "Request a change"}


class SiteReviewer:
    """Reviews `scenario.site` in `page`. The draft stays in the browser between builds."""

    def __init__(self, page, scenario, name):
        self.page, self._scenario, self._name = page, scenario, name

    def open_page(self, dataset_name, anchor=""):
        """Load the page of the dataset, and turn review mode on."""
        self.page.goto("about:blank")  # a change of only the fragment would not reload
        url = (self._scenario.site / f"{dataset_name.lower()}.html").as_uri()
        self.page.goto(f"{url}#{anchor}")
        self.page.get_by_role("switch", name="Review").check()
        expect(self.page.locator("#review-progress")).to_contain_text("Study")

    def decide(self, dataset_name, anchor, decision=None, comment=None):
        """`decision` is "Approved", "Change requested", "Close", "Reopen" or None."""
        self.open_page(dataset_name, anchor)
        row = self.page.locator(f"[id='{anchor}']")
        if decision:
            row.get_by_title(_BUTTON_LABELS.get(decision, decision), exact=True).click()
        if comment:
            row.get_by_title("Comment", exact=True).click()
            row.get_by_role("textbox").fill(comment)

    def decide_issue(self, dataset_name, issue_id, decision, comment=None):
        self.decide(dataset_name, f"issue-{issue_id}", decision, comment)

    def sign_off(self, dataset_names=("DM", "ADSL", "ADVS")):
        for name in dataset_names:
            self.open_page(name, "tab-review")
            self.page.get_by_label(f"I sign off {name}").check()

    def save(self):
        """Return the path of the file for `review import`."""
        self.page.get_by_role("tab", name="Your review").click()
        self.page.get_by_label("Your name").fill(self._name)
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name="Save the review file").click()
        file = self._scenario.directory / download.value.suggested_filename
        download.value.save_as(file)
        return file

    def read_saved_review(self):
        return json.loads(self.save().read_text("utf-8"))
