import pytest_asyncio
from server.editor import Editor


@pytest_asyncio.fixture
async def editor(scratch):
    editor = Editor(scratch.folder)
    yield editor
    await editor.stop()
    assert not editor.logged
