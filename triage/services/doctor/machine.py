"""Check git, Redis and the mail server."""

import re
import smtplib
from contextlib import closing, suppress

import redis
from django.conf import settings
from django.core.mail import get_connection

from triage.git.command import Git, MirrorError
from triage.services.doctor.diagnosis import MAX_CONNECT_SECONDS, Diagnosis, failed, fine

MIN_GIT_VERSION = (2, 31)


def check_git() -> Diagnosis:
    try:
        version = Git(settings.DATA_DIR).text("--version").removeprefix("git version ")
    except MirrorError as error:
        return failed(f"{error} Install it.")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < MIN_GIT_VERSION:
        return failed(f"Version {version} is too old. Install {'.'.join(map(str, MIN_GIT_VERSION))} or later.")
    return fine(f"Version {version}.")


def check_redis() -> Diagnosis:
    if not settings.REDIS_URL:
        return fine("Not used: without REDIS_URL, `up` runs the jobs itself.")
    timeouts = {"socket_connect_timeout": MAX_CONNECT_SECONDS, "socket_timeout": MAX_CONNECT_SECONDS}
    try:
        with closing(redis.Redis.from_url(settings.REDIS_URL, **timeouts)) as server:
            server.ping()
    except (redis.RedisError, ValueError) as error:
        return failed(f"{str(error).rstrip('.')}. Check REDIS_URL, and that Redis is running.")
    return fine("It answers.")


def check_mail() -> Diagnosis:
    """Connect and sign in. No mail is sent."""
    if not settings.EMAIL_CONFIGURED:
        return fine("Not used: without EMAIL_URL, digests are saved as files.")
    server = get_connection(timeout=MAX_CONNECT_SECONDS)
    try:
        server.open()
    except smtplib.SMTPAuthenticationError:
        return failed("The server refuses the user name or the password. Check them in EMAIL_URL.")
    except OSError as error:
        reason = str(error.strerror or error).rstrip(".")
        return failed(f"The server cannot be used: {reason}. Check the scheme, host and port of EMAIL_URL.")
    finally:
        with suppress(OSError):
            server.close()
    return fine("The server accepts the connection. `digest --to ADDRESS` sends a mail to try it.")
