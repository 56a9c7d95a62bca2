"""The language server.

`protocol` takes the editor's messages, and `worker` acts on them in a thread of its own. That
thread owns the `workspace` and each `project` in it. Files are known by their real paths.
"""
