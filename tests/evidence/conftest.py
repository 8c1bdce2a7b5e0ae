import pytest

from support.sandbox import put_on_path


@pytest.fixture
def sandbox(monkeypatch, tmp_path_factory):
    """Lets Judge find bubblewrap."""
    put_on_path(tmp_path_factory.mktemp("sandbox"), monkeypatch)
