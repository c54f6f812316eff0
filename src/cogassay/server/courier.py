"""Telling the team of alerts, by email or webhook. A message names no participant, rule or answer."""

import contextlib
import json
import logging
import os
import smtplib
import sqlite3
import ssl
import threading
import urllib.error
import urllib.request
from collections.abc import Iterator
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from pydantic import HttpUrl, ValidationError

from cogassay.errors import InputError
from cogassay.server.site import Site
from cogassay.storage import alerts
from cogassay.study.collecting.safeguarding import USUAL_PORTS, Email, Safeguarding, Webhook

TIMEOUT, LOOK_EVERY = 20, 1.0  # seconds
log = logging.getLogger(__name__)


def check_secrets(safeguarding: Safeguarding) -> None:
    """At the start, and not at the first alert."""
    if safeguarding.email and safeguarding.email.password_from:
        _from_environment(safeguarding.email.password_from)
    if safeguarding.webhook:
        _url(safeguarding.webhook)


@contextlib.contextmanager
def couriers(site: Site) -> Iterator[None]:
    """A thread for each route, so that one that hangs holds up neither the other nor any page."""
    stop = threading.Event()
    for route in site.protocol.safeguarding.routes:
        threading.Thread(target=_keep_sending, args=(site, route, stop), daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _keep_sending(site: Site, route: str, stop: threading.Event) -> None:
    while not stop.wait(LOOK_EVERY):
        with contextlib.suppress(sqlite3.Error):  # a full disk must not end the retries
            with site.database.transaction() as db:
                waiting = alerts.to_send(db, route)
            for delivery in waiting:
                problem = _attempt(site, delivery)
                with site.database.transaction() as db:
                    alerts.record_attempt(db, delivery, problem)


def _attempt(site: Site, delivery: sqlite3.Row) -> str | None:
    """What went wrong, if anything did."""
    safeguarding, title = site.protocol.safeguarding, " ".join(site.script.study.title.split())
    subject = f"{'Test of safeguarding alerts' if delivery['is_test'] else 'Safeguarding alert'}: {title}"
    page = f"{site.protocol.address}researcher" if site.protocol.address else "the researcher's page"
    text = (
        f"{subject}. Alert {delivery['id']} was raised at {delivery['raised'][:16]} UTC. Review it on {page}"
    )
    try:
        if delivery["route"] == "email" and safeguarding.email:
            _email(safeguarding.email, subject, text)
        elif safeguarding.webhook:
            _post(
                safeguarding.webhook,
                {"text": text, "alert": delivery["id"], "test": bool(delivery["is_test"])},
            )
    except Exception as error:  # whatever it was, the message must be tried again
        log.warning(
            "Alert %s has not gone by %s yet. See the researcher's page.", delivery["id"], delivery["route"]
        )
        return f"{type(error).__name__}: {error}"[:300]
    return None


def _email(route: Email, subject: str, text: str) -> None:
    message = EmailMessage()
    message["Subject"], message["From"], message["To"] = subject, route.sender, ", ".join(route.to)
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=route.sender.partition("@")[2])
    message.set_content(text, cte="quoted-printable")  # not every server takes 8 bits
    context, port = ssl.create_default_context(), route.port or USUAL_PORTS[route.security]
    with (
        smtplib.SMTP_SSL(route.host, port, timeout=TIMEOUT, context=context)
        if route.security == "tls"
        else smtplib.SMTP(route.host, port, timeout=TIMEOUT)
    ) as server:
        if route.security == "starttls":
            server.starttls(context=context)
        if route.user and route.password_from:
            server.login(route.user, _from_environment(route.password_from))
        if refused := server.send_message(message):
            raise smtplib.SMTPRecipientsRefused(refused)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would follow one without the message, and call that a success."""

    def redirect_request(self, *_: object) -> None:
        return None


def _post(route: Webhook, message: dict[str, object]) -> None:
    request = urllib.request.Request(
        _url(route), json.dumps(message).encode(), {"Content-Type": "application/json"}
    )
    try:
        urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT).close()
    except urllib.error.HTTPError as refusal:
        refusal.close()  # it holds the connection
        raise


def _url(route: Webhook) -> str:
    try:
        return str(route.url or HttpUrl(_from_environment(str(route.url_from))))
    except ValidationError:
        raise InputError(f"The environment variable {route.url_from} must hold an http(s) address.") from None


def _from_environment(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise InputError(f"collect.safeguarding needs the environment variable {name}, which is not set.")
    return value
