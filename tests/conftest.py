"""Shared fixtures, implied markers, and `NO_SKIPS`, which turns every skip into a failure."""

import os

import pytest

from tests.support.common import import_engine, needs_program
from tests.support.site_pages import launch_chromium, open_browser_session

_SLOW_PROGRAMS = {"chromium", "soffice"}


@pytest.fixture(scope="session")
def engine():
    """Return the `yamaa` module. A test that uses this fixture gets the `engine` marker."""
    return import_engine()


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as chromium:
        yield chromium


@pytest.fixture
def session(browser):
    with open_browser_session(browser) as browser_session:
        yield browser_session


@pytest.hookimpl(tryfirst=True)  # Markers must be complete before `-m` selects tests.
def pytest_collection_modifyitems(items):
    for item in items:
        if "engine" in item.fixturenames:
            item.add_marker("engine")
        if item.get_closest_marker("browser"):
            item.add_marker(needs_program("chromium", "chromium-browser"))
        programs = {mark.kwargs.get("program") for mark in item.iter_markers("skipif")}
        if programs & _SLOW_PROGRAMS or item.get_closest_marker("network"):
            item.add_marker("slow")


def _fail_if_skipped(report):
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped although NO_SKIPS is set: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))
