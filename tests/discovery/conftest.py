import pytest

from tests.discovery.providers import titan_script
from tests.servers import ModelServer


@pytest.fixture
def titan(monkeypatch):
    with ModelServer(titan_script) as server:
        server.point_at(monkeypatch)
        yield server
