import pytest

from tests.servers import ModelServer


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        server.point_at(monkeypatch)
        yield server
