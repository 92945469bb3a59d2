import pytest

from postgres import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def new_store(request):
    """A function that returns the flags for a new, empty store. The test runs on both kinds."""
    if request.param == "sqlite":
        return list
    postgres = request.getfixturevalue("postgres")
    return lambda: ["--database", postgres.new_database()]


def pytest_unconfigure(config):
    """Ends with a count, as the other scripts do."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    passed, failed, errors, skipped = (
        len(reporter.stats.get(outcome, [])) for outcome in ("passed", "failed", "error", "skipped")
    )
    print(
        f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else "")
    )
