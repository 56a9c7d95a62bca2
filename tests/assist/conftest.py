from threading import Thread

import pytest
from assist.server import KEY, Server


@pytest.fixture
def server(monkeypatch):
    """A running server that the environment names."""
    with Server() as running:
        Thread(target=running.serve_forever, args=(0.005,)).start()
        monkeypatch.setenv("MODEL_BASE_URL", running.url)
        monkeypatch.setenv("MODEL_API_KEY", KEY)
        yield running
        running.closing.set()
        running.shutdown()
