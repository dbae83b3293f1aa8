"""``ntk-game app [--port N] [--address A] [--classroom] [--base-path /x]``"""

import argparse
import runpy
import sys

from ntk_game.errors import InputError
from ntk_game.resources import ROOT

EXPOSURE = """\
The app is open to everyone who can reach this computer on port {port}, without a password or
encryption. They can use its processor and memory. They cannot see its files or each other's
uploads, but uploads cross the network in the clear. Ctrl+C closes it.
Open http://THIS-COMPUTER'S-ADDRESS:{port} yourself, so that Copy link and its QR code carry it.
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Where to serve the app."""
    parser.add_argument("--port", type=int, default=8501, help="Default: 8501.")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--address", default="localhost", help="Default: localhost.")
    where.add_argument(
        "--classroom",
        dest="address",
        action="store_const",
        const="0.0.0.0",
        help="Open the app to everyone on this computer's network.",
    )
    parser.add_argument("--base-path", metavar="/x", help="Serve under this path, for a proxy.")


def run(arguments: argparse.Namespace) -> None:
    """Serve until interrupted."""
    if not 0 < arguments.port < 2**16:
        raise InputError(f"port cannot be {arguments.port}. Choose one from 1 to 65535.")
    flags = [f"--server.port={arguments.port}", f"--server.address={arguments.address}"]
    if arguments.base_path:
        flags.append(f"--server.baseUrlPath={arguments.base_path.strip('/')}")
    if arguments.address not in ("localhost", "127.0.0.1", "::1"):
        print(EXPOSURE.format(port=arguments.port), flush=True)
        # Streamlit's own greeting would ask a server on the internet for this computer's address.
        flags.append("--logger.hideWelcomeMessage=true")
    # In this process: on Windows, handing over to another neither quotes paths nor waits for it.
    sys.argv = ["streamlit", "run", str(ROOT / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
