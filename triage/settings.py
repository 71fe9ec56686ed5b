"""Django's settings, all from the environment. docs/reference/configuration.md describes the variables."""

from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_dir

from triage import environment as env
from triage.sources import DEFAULT_SOURCES, load_sources

PACKAGE_DIR = Path(__file__).resolve().parent
_data_dir = env.folder(Path(env.text("TRIAGE_DATA_DIR", user_data_dir("doc-triage"))).expanduser().resolve())

# The demo shares nothing with real data: no folder, database, queue, token or mail server.
DEMO = env.flag("TRIAGE_DEMO")
DATA_DIR = env.folder(_data_dir / "demo") if DEMO else _data_dir
_sources_file = Path(env.text("TRIAGE_SOURCES", str(DEFAULT_SOURCES))).expanduser()
# Read them through `triage.models.sources.all_sources`, which adds those in the database.
FILE_SOURCES = load_sources(PACKAGE_DIR / "demo" / "sources.toml" if DEMO else _sources_file)
GITHUB_TOKEN = "" if DEMO else env.token("GITHUB_TOKEN")
WEBHOOK_SECRET = "" if DEMO else env.text("TRIAGE_WEBHOOK_SECRET")
REDIS_URL = "" if DEMO else env.url("REDIS_URL", schemes=("redis", "rediss"))
_database = {} if DEMO else env.database("DATABASE_URL")
_email = {} if DEMO else env.email("EMAIL_URL")

env.share_certificates()
GITHUB_API_URL = env.url("GITHUB_API_URL", "https://api.github.com")
GITHUB_SERVER_URL = env.url("GITHUB_SERVER_URL", "https://github.com")
BASE_URL = env.base_url(DATA_DIR)
_base = urlsplit(BASE_URL)

DATABASES = {"default": _database or {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "triage.sqlite3"}}
if "sqlite" in str(DATABASES["default"]["ENGINE"]):
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-8000",
    }
else:
    # The default cost, made for spinning disks, passes over our covering indexes; compiling a query or starting
    # workers for it never pays here.
    _planner = "-c random_page_cost=1.1 -c jit=off -c max_parallel_workers_per_gather=0"
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("options", _planner)
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EMAIL_CONFIGURED = bool(_email)
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = env.text("TRIAGE_EMAIL_FROM", f"doc-triage <doc-triage@{_base.hostname}>")
vars().update(_email)

INSTALLED_APPS = [
    "triage",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "triage.web.sources_middleware.SourcesMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "triage.web.auth.sign_in.SignInMiddleware",
    "triage.web.auth.reader_middleware.ReaderMiddleware",
]
ROOT_URLCONF = "triage.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package, and a checkout has them beside it.
        "DIRS": [] if (PACKAGE_DIR / "templates").is_dir() else [PACKAGE_DIR.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "triage.web.display.navigation.site",
            ],
            "builtins": ["triage.web.display.template_tags"],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
TIME_ZONE = "UTC"
USE_I18N = False

SECRET_KEY = env.text("TRIAGE_SECRET_KEY") or env.generated_secret(DATA_DIR / "secret-key")
ALLOWED_HOSTS = [str(_base.hostname), "localhost", "127.0.0.1", "[::1]", *env.words("TRIAGE_ALLOWED_HOSTS")]
CSRF_TRUSTED_ORIGINS = [f"{_base.scheme}://{_base.netloc}"]
CSRF_FAILURE_VIEW = "triage.web.pages.errors.csrf_failure"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
        "form-action": ["'self'", GITHUB_SERVER_URL],  # signing in is a form that redirects there
    }
}
if _base.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS is for this host alone. Its subdomains and browsers' preload lists are for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# X-Forwarded-For is believed only from a proxy. Unless proxies are named, the base URL tells whether there is one.
_LOOPBACK = ["127.0.0.0/8", "::1"]
_proxies = env.words("TRIAGE_TRUSTED_PROXIES")
MAX_PROXY_HOPS = 10 if _proxies else 1  # callers can be on a private network too, so only named proxies form a chain
if not _proxies and _base.scheme == "https":  # the server itself speaks no TLS
    _proxies = [*_LOOPBACK, "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"]
elif not _proxies and _base.hostname not in ("localhost", "127.0.0.1", "::1"):  # a public name, reached on loopback
    _proxies = _LOOPBACK
try:
    TRUSTED_PROXIES = [ip_network(proxy, strict=False) for proxy in _proxies]
except ValueError as error:
    raise ImproperlyConfigured(f"TRIAGE_TRUSTED_PROXIES: {error}.") from None

AUTH_USER_MODEL = "triage.User"
REQUIRE_SIGN_IN = env.flag("TRIAGE_REQUIRE_SIGN_IN")
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"
SESSION_COOKIE_NAME = "demo-session" if DEMO else "session"  # browsers share cookies between ports
PASSWORD_RESET_TIMEOUT = 3 * 24 * 3600  # of one-time links
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
GITHUB_CLIENT_ID = "" if DEMO else env.text("TRIAGE_GITHUB_CLIENT_ID")
GITHUB_CLIENT_SECRET = env.text("TRIAGE_GITHUB_CLIENT_SECRET")
GITHUB_USERS = [login.removeprefix("@").lower() for login in env.words("TRIAGE_GITHUB_USERS")]
GITHUB_ORGS = [name.removeprefix("@") for name in env.words("TRIAGE_GITHUB_ORGS")]
if GITHUB_CLIENT_ID and not (GITHUB_CLIENT_SECRET and (GITHUB_USERS or GITHUB_ORGS)):
    raise ImproperlyConfigured(
        "TRIAGE_GITHUB_CLIENT_ID needs TRIAGE_GITHUB_CLIENT_SECRET, and TRIAGE_GITHUB_USERS or TRIAGE_GITHUB_ORGS "
        "to say who may sign in."
    )

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)-7s %(message)s", "datefmt": "%Y-%m-%d %H:%M:%S"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "triage": {"level": "INFO"},
        "django.request": {"level": "ERROR"},  # a 4xx would log its path, and some paths are secrets
    },
}
