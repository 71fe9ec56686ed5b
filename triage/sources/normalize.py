"""Turn the ways in which people write paths, addresses and names into the one form that the code expects.

Each function returns that form, or raises ValueError with words that follow the key's name.
"""

import re

_SCHEME = re.compile(r"^(?:https?:)?//", re.IGNORECASE)
_GITHUB_URL = re.compile(r"(?:https?://|git@)?(?:www\.)?github\.com[/:]([^/]+/[^/]+?)(?:\.git)?/?", re.IGNORECASE)
_SEPARATOR = re.compile(r"\\(?![#! \[\]?])")  # before these characters, a backslash is .gitignore's escape
_SEVERAL_IN_ONE = re.compile(r",\s|/,|\{.*,.*\}")


def without_control_characters(value: object) -> object:
    """Refuse what TOML makes of a Windows path in double quotes, such as the tab in "docs\\tutorial"."""
    if isinstance(value, str) and re.search(r"[\x00-\x1f]", value):
        raise ValueError(f"{value!r} has a backslash escape or a line break in it. Write a path with /")
    return value


def pattern(text: str) -> str:
    """Return a .gitignore pattern, in which a leading ./ means the top of the repository."""
    negation, rest = ("!", text[1:]) if text.startswith("!") else ("", text)
    path = _slashed(rest)
    return negation + ("/**" if path == "/" else path)


def file_path(text: str) -> str:
    return _slashed(text).lstrip("/")


def folder_path(text: str) -> str:
    """Return a folder as `docs/`, or nothing for the top of the repository."""
    path = file_path(text.strip()).rstrip("/")
    return f"{path}/" if path else ""


def _slashed(text: str) -> str:
    if re.match(r"\w+://|[A-Za-z]:[/\\]|~[/\\]", text):
        raise ValueError(f"{text} is not inside the repository. Give the path from its top, such as /docs/")
    _refuse_several(text)
    segments = _SEPARATOR.sub("/", text).split("/")
    if ".." in segments:
        raise ValueError(f"{text} has .. in it. Give the path from the top of the repository, such as /docs/")
    return re.sub("/+", "/", "/".join("/" if segment == "." else segment for segment in segments))


def _refuse_several(text: str) -> None:
    if _SEVERAL_IN_ONE.search(text):
        raise ValueError(f'{text} is several entries in one. Give each its own quotes, as in ["one", "two"]')


def web_address(text: str) -> str:
    if not re.match(r"https?://[^/\s]", text, re.IGNORECASE):
        raise ValueError(f"{text} is not a web address. Write it in full, such as https://docs.example.org/latest/")
    return text


def site_url(text: str) -> str:
    scheme, _, rest = web_address(text).partition("://")
    return f"{scheme.lower()}://{_site_folder(rest)}"


def site_prefix(text: str) -> str:
    """Return an address as `host/path/`, which the links to its pages start with."""
    _refuse_several(text)
    address = _site_folder(_SCHEME.sub("", text))
    if "://" in address or not re.match(r"[\w*]", address):
        raise ValueError(f"{text} is not a host and a path, such as docs.example.org/*/")
    return address if address.endswith("/") else f"{address}/"


def _site_folder(address: str) -> str:
    """Drop what comes along when the front page's address is copied from a browser."""
    folder = re.split("[?#]", address)[0].removesuffix("index.html")
    if folder.endswith(".html"):
        raise ValueError(f"{address} is a page. Give the folder that all pages are under")
    return folder


def suffix(text: str) -> str:
    ending = text.strip().removeprefix("*")
    return f".{ending}" if ending and "." not in ending else ending


def repo_name(text: str) -> str:
    name = match[1] if (match := _GITHUB_URL.fullmatch(text)) else text
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,79}/(?!\.+$)[\w.-]{1,100}", name, re.ASCII):
        raise ValueError(f"{text[:200]!r} is not OWNER/NAME")
    return name


def git_name(text: str) -> str:
    if not re.fullmatch(r"[^\s:^~\\-][^\s:^~\\]*", text):
        raise ValueError(f"{text!r} cannot be a branch or a tag, which has no space, : ^ ~ or \\, and no - in front")
    return text.removeprefix("refs/heads/").removeprefix("refs/tags/")


def login(text: str) -> str:
    if re.search(r"[\s,]", text):
        raise ValueError(f'{text!r} is not one login. Give each its own quotes, as in ["one", "two"]')
    return text.removeprefix("@")


def title_tag(text: str) -> str:
    return text[1:-1] if text.startswith("[") and text.endswith("]") else text
