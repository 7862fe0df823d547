"""Has pytest run the examples in the source's docstrings."""

import pytest


def pytest_ignore_collect(collection_path):
    """A module with no example is not imported, since it may need an extra such as PySpark."""
    is_module = collection_path.suffix == ".py" and not collection_path.name.startswith("test_")
    return True if is_module and ">>> " not in collection_path.read_text("utf-8") else None


@pytest.fixture(scope="session")
def doctest_namespace():
    from tests.metrics.test_doctests import INPUTS

    return dict(INPUTS)
