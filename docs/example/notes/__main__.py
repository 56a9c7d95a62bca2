"""Starts the service. This is the only module that reads the environment."""

import os
import sys

from notes.model import Model
from notes.records import Recorder
from notes.server import make_server


def main() -> None:
    try:
        port = int(os.environ["PORT"])
        model = Model(os.environ["MODEL_BASE_URL"], os.environ["MODEL_API_KEY"])
    except KeyError as missing:
        sys.exit(f"notes: set the environment variable {missing.args[0]}")
    except ValueError:
        sys.exit("notes: PORT must be a number")
    with make_server(port, Recorder(model)) as server:
        print(f"listening on port {server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
