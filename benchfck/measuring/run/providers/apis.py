"""The APIs that `--api` names, and what each needs before anything is sent: a package, an address, a key."""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from benchfck.base.errors import InputError

if TYPE_CHECKING:
    from benchfck.measuring.run.providers.wire import WireFormat

# By API, which is also the name of the extra that installs them.
_OPTIONAL_PACKAGES = {"anthropic": ("anthropic",), "transformers": ("torch", "transformers")}


def wire_format(api: str) -> "WireFormat":
    """A run loads only the one that it speaks."""
    if api == "responses":
        from benchfck.measuring.run.providers.responses import Responses

        return Responses()
    if api == "anthropic":
        from benchfck.measuring.run.providers.anthropic import Anthropic

        return Anthropic()
    if api == "completions":
        from benchfck.measuring.run.providers.plain_completions import Completions

        return Completions()
    from benchfck.measuring.run.providers.chat import Chat

    return Chat()


def require_packages(api: str) -> None:
    for package in _OPTIONAL_PACKAGES.get(api, ()):
        if not find_spec(package):
            raise InputError(
                f"--api {api} needs the package {package}"
                f'\n  hint: in a clone of benchfck, run: pip install ".[{api}]"'
            )


def checked_url(url: str, wire: "WireFormat") -> str:
    """The address, without any part of the path that the client adds."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    # The address is stored, and these are the places where people put keys, so it is not quoted either.
    if not valid or not url.isprintable():
        raise InputError("--base-url: expected an address such as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            f"--base-url: it cannot hold a password or a query\n  hint: put the key in {wire.key_variable}"
        )
    address = parts.geturl().rstrip("/").removesuffix(wire.path)
    return address.removesuffix("/v1") if wire.path.startswith("/v1/") else address


def api_key(variable: str | None, wire: "WireFormat") -> str:
    key = os.environ.get(variable or wire.key_variable, "").strip()
    if variable and not key:  # not quoted: it may be the key itself, given by mistake
        raise InputError("--api-key-env: there is no environment variable of that name, or it is empty")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable or wire.key_variable} holds characters that no API key has")
    return key
