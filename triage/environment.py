"""Read environment variables, so that a bad one stops the start with its name."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env
from filelock import FileLock
from pydantic import TypeAdapter

T = TypeVar("T")
BASE_URL_FILE = "base-url"


def text(name: str, default: str = "") -> str:
    """Return the variable's value. An empty one counts as unset, since Compose passes unset ones that way."""
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def flag(name: str) -> bool:
    return _parsed(name, TypeAdapter(bool).validate_python, "1 or 0", default="0")


def url(name: str, default: str = "", schemes: tuple[str, ...] = ("http", "https")) -> str:
    def checked(value: str) -> str:
        parts = urlsplit(value)
        if value and (parts.scheme not in schemes or not parts.hostname or parts.port == 0):
            raise ValueError
        return value.rstrip("/")

    return _parsed(name, checked, f"a URL such as {schemes[0]}://host:port", default)


def base_url(data_dir: Path) -> str:
    """Return TRIAGE_BASE_URL or, without it, the address at which `up` last served this data folder."""
    file = data_dir / BASE_URL_FILE
    last_served = file.read_text().strip() if file.exists() else ""
    return url("TRIAGE_BASE_URL", last_served or "http://127.0.0.1:8000")


def remember_base_url(data_dir: Path, address: str) -> None:
    (data_dir / BASE_URL_FILE).write_text(f"{address}\n")


def token(name: str) -> str:
    value = text(name)
    if not (value.isascii() and value.isprintable()) or " " in value:
        raise ImproperlyConfigured(f"{name} holds a space or another character that no token has. Copy it again.")
    return value


def database(name: str) -> dict[str, Any]:
    def checked(value: str) -> dict[str, Any]:
        if value and urlsplit(value).scheme not in ("postgres", "postgresql", "sqlite"):
            raise ValueError
        return Env.db_url_config(value) if value else {}

    return _parsed(name, checked, "a URL such as postgres://user:password@host:5432/name")


def email(name: str) -> dict[str, Any]:
    def checked(value: str) -> dict[str, Any]:
        config: dict[str, Any] = Env.email_url_config(value) if value else {}
        if value.startswith("smtp") and not (config["EMAIL_HOST"] and unquote(value).isascii()):
            raise ValueError  # smtplib logs in with ASCII only, and its complaint would quote the password
        if config.get("EMAIL_PORT") == 465:  # TLS from the first byte, so that waiting for a greeting would hang
            config |= {"EMAIL_USE_TLS": False, "EMAIL_USE_SSL": True}
        return config

    return _parsed(name, checked, "a URL in ASCII, such as smtp+tls://user:password@host:587")


def share_certificates() -> None:
    """Let one variable name a private certificate authority for both the API's client and git."""
    for name in ("REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"):
        if not text(name):
            os.environ.pop(name, None)  # git would take an empty one for a file's name
        elif not os.path.exists(text(name)):
            raise ImproperlyConfigured(f"{name} names {text(name)}, which does not exist.")
    if bundle := next(filter(os.path.isfile, map(text, ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"))), None):
        os.environ.setdefault("REQUESTS_CA_BUNDLE", bundle)
        os.environ.setdefault("GIT_SSL_CAINFO", bundle)


def folder(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"TRIAGE_DATA_DIR: cannot use {path} as a folder: {error.strerror}.") from None
    return path


def generated_secret(path: Path) -> str:
    """Return the secret in the file, generating it on first use."""
    try:
        with FileLock(f"{path}.lock"):
            if not path.exists() or not path.stat().st_size:
                path.touch(mode=0o600)
                path.write_text(secrets.token_urlsafe(48))
            return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"TRIAGE_DATA_DIR: cannot keep a secret in {path}: {error.strerror}.") from None


def _parsed(name: str, parse: Callable[[str], T], expected: str, default: str = "") -> T:
    try:
        return parse(text(name, default))
    except (ValueError, ImproperlyConfigured):
        raise ImproperlyConfigured(f"{name} must be {expected}.") from None  # the value may hold a password
