"""Build the digest mail and the confirmation mail."""

from email.utils import parseaddr
from functools import cache
from hashlib import sha256
from typing import Any

from css_inline import CSSInliner
from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.template.loader import render_to_string

from triage.digest.contents import Contents
from triage.models.digests import Subscription

MAX_MAIL_BYTES = 95_000  # Gmail clips a mail at about 100 KB, and servers on the way add headers
AUTO_SUBMITTED = {"Auto-Submitted": "auto-generated"}


def digest_mail(contents: Contents, subscription: Subscription, identity: str = "") -> EmailMultiAlternatives:
    """Build the mail with as many lines as fit. Mails of one `identity` share a Message-ID, to mark a repeat."""
    context: dict[str, Any] = {"subscription": subscription}
    headers = {"Message-ID": _message_id(identity)} if identity else {}
    if subscription.id:
        context["unsubscribe_url"] = f"{settings.BASE_URL}/digest/unsubscribe/{subscription.unsubscribe_secret}"
        headers["List-Unsubscribe"] = f"<{context['unsubscribe_url']}>"
    if (
        subscription.id and subscription.user_id
    ):  # a list's member who pressed their mail program's button would end it for everybody
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    for shorter in contents.shortened_versions():
        mail = _build_mail("mail", contents.subject, subscription.address, context | {"digest": shorter}, headers)
        if len(smtp_bytes(mail)) <= MAX_MAIL_BYTES:
            break
    return mail


def confirmation_mail(subscription: Subscription) -> EmailMultiAlternatives:
    url = f"{settings.BASE_URL}/digest/confirm/{subscription.confirm_secret}"
    context = {"subscription": subscription, "confirm_url": url}
    return _build_mail("confirmation", "Confirm the weekly docs digest", subscription.address, context, {})


def smtp_bytes(mail: EmailMultiAlternatives) -> bytes:
    return mail.message().as_bytes().replace(b"\n", b"\r\n")


def _build_mail(
    name: str, subject: str, address: str, context: dict[str, Any], headers: dict[str, str]
) -> EmailMultiAlternatives:
    context = context | {"base": settings.BASE_URL, "subject": subject}
    text = render_to_string(f"digest/{name}.txt", context)
    mail = EmailMultiAlternatives(subject, text, to=[address], headers=AUTO_SUBMITTED | headers)
    html = _inliner().inline(render_to_string(f"digest/{name}.html", context))
    mail.attach_alternative("\n".join(filter(None, map(str.strip, html.split("\n")))), "text/html")
    return mail


@cache
def _inliner() -> CSSInliner:
    styles = (settings.PACKAGE_DIR / "static" / "mail.css").read_text()
    return CSSInliner(extra_css=styles, load_remote_stylesheets=False, minify_css=True)


def _message_id(identity: str) -> str:
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2] or "localhost"
    return f"<{sha256(identity.encode()).hexdigest()[:32]}@{domain}>"
