"""``ntk-game app [--port N] [--address A] [--classroom] [--base-path /x]``"""

import argparse
import os
import posixpath
import runpy
import sys

from ntk_game.classroom.network import SWITCH
from ntk_game.errors import InputError
from ntk_game.resources import ROOT

EVERY_ADDRESS = "0.0.0.0"
EXPOSURE = """\
The app is open to everyone who can reach this computer on port {port}, without a password or
encryption. They can use its processor and memory. They cannot see its files or each other's
uploads, but uploads cross the network in the clear. Ctrl+C closes it.
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Where to serve the app."""
    parser.add_argument("--port", type=int, default=8501, help="Default: 8501.")
    parser.add_argument("--address", help="Default: localhost, or every address with --classroom.")
    parser.add_argument(
        "--classroom",
        action="store_true",
        help="Open the app to everyone on this computer's network, and let teachers open rooms.",
    )
    parser.add_argument("--base-path", metavar="/x", help="Serve under this path, for a proxy.")


def run(arguments: argparse.Namespace) -> None:
    """Serve until interrupted."""
    if not 0 < arguments.port < 2**16:
        raise InputError(f"port cannot be {arguments.port}. Choose one from 1 to 65535.")
    address = arguments.address or (EVERY_ADDRESS if arguments.classroom else "localhost")
    base_path = (arguments.base_path or "").strip("/")
    flags = [f"--server.port={arguments.port}", f"--server.address={address}"]
    if base_path:
        flags.append(f"--server.baseUrlPath={base_path}")
    if arguments.classroom:
        os.environ[SWITCH] = "1"
    if address not in ("localhost", "127.0.0.1", "::1"):
        host = "localhost" if address == EVERY_ADDRESS else address
        page = posixpath.join(base_path, "room" if arguments.classroom else "")
        print(EXPOSURE.format(port=arguments.port))
        print(f"Open http://{host}:{arguments.port}/{page}", flush=True)
        # Streamlit's own greeting would ask a server on the internet for this computer's address.
        flags.append("--logger.hideWelcomeMessage=true")
    # In this process: on Windows, handing over to another neither quotes paths nor waits for it.
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
