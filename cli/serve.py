"""`crossfoot`, with no command: the app."""

import argparse
import errno
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from cli import store_option
from cli.terminal import flush, progress, say
from scoring.errors import InputError

if TYPE_CHECKING:
    from store.team import Team

_APP = Path(__file__).resolve().parent.parent / "app.py"
_PORT = 8501


def arguments(parser: argparse.ArgumentParser) -> None:
    store_option.add(parser)
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="ADDRESS", help="where to listen; any but this machine needs sign-in"
    )
    parser.add_argument(
        "--port", type=int, metavar="N", help=f"the app's port (default: {_PORT}, or the next that is free)"
    )
    parser.add_argument(
        "--secrets", type=Path, metavar="FILE", help="the sign-in settings (default: .streamlit/secrets.toml)"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the app in a browser")


def run(args: argparse.Namespace) -> int:
    from store.first_run import prepare
    from store.location import VARIABLE
    from store.team import is_loopback

    host, team = args.host.strip("[]"), _team(args.secrets)
    if team is None and not is_loopback(host):
        raise InputError(
            f"--host {args.host} would let others reach the app, so it needs sign-in first. "
            "Put [auth] and [access] in .streamlit/secrets.toml; see docs/team.md."
        )
    # The identity provider sends people back to one address, so with sign-in the port may not wander.
    port = _PORT if team and args.port is None else args.port
    _check_free(host, port)

    path = store_option.path(args)
    with progress("Opening the store"):
        prepare(path)
    os.environ[VARIABLE] = str(path.absolute())
    options = [
        f"--server.address={host}",
        f"--server.headless={args.no_browser or team is not None}",
        *(f"--server.allowedHosts={name}" for name in (host, "127.0.0.1", "localhost", "::1")),
        *([f"--server.port={port}"] if port else []),
        *([f"--secrets.files={args.secrets.absolute()}"] if args.secrets else []),
        *(_announce(team, port) if team else []),
    ]
    # -P keeps the current folder off the path, where a user's own files could shadow a library.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "streamlit", "run", str(_APP), *options])


def _team(secrets: Path | None) -> "Team | None":
    from store.team import read_team

    if secrets is None:  # where Streamlit looks, in its order
        return read_team(folder / ".streamlit" / "secrets.toml" for folder in (Path.home(), Path.cwd(), _APP.parent))
    if secrets.suffix != ".toml" or (team := read_team([secrets])) is None:
        raise InputError(f"{secrets} is not a .toml file with [auth] and [access] in it; see docs/team.md.")
    return team


def _check_free(host: str, port: int | None) -> None:
    import socket

    if port is not None and not 1 <= port <= 65535:
        raise InputError(f"There is no port {port}. Give --port a number from 1 to 65535.")
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            # As the server does, so that a port that was only just given up counts as free.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
            probe.bind((host, port or 0))
    except (OSError, TypeError) as error:
        troubles = {
            errno.EADDRINUSE: f"Port {port} is taken. Stop the program that has it, or give another --port.",
            errno.EACCES: f"You may not use port {port}. Give --port a number above 1023.",
        }
        unknown = f"{host!r} is not an address of this machine. Give --host one that is, without a port."
        raise InputError(troubles.get(getattr(error, "errno", 0), unknown)) from None


def _announce(team: "Team", port: int | None) -> list[str]:
    """Says where the app is, and gives the options that let browsers reach it there."""
    from urllib.parse import urlsplit

    address = team.auth.redirect_uri.replace("{port}", str(port)).removesuffix("/oauth2callback")
    say(f"Crossfoot is at {address}, with sign-in.")
    flush()
    parts = urlsplit(address)
    return [
        f"--server.allowedHosts={parts.hostname}",
        f"--server.corsAllowedOrigins={parts.scheme}://{parts.netloc}",
        f"--server.baseUrlPath={parts.path}",
        # To word its own greeting, Streamlit would ask an outside service for this machine's address.
        "--logger.hideWelcomeMessage=true",
    ]
