"""The hosts that nodemailer's well-known service names stand for."""

import re
from collections.abc import Iterator

from portlint.api import Call, Found, on_call

_NAMES = {
    "email-smtp.us-east-1.amazonaws.com": "ses",
    "in.mailjet.com": "mailjet",
    "live.smtp.mailtrap.io": "mailtrap",
    "mail.gmx.com": "gmx",
    "mail.smtp2go.com": "smtp2go",
    "smtp-mail.outlook.com": "hotmail outlook hotmail.com outlook.com",
    "smtp-relay.brevo.com": "brevo sendinblue",
    "smtp-relay.gmail.com": "gmailworkspace googleworkspacemail",
    "smtp.126.com": "126",
    "smtp.163.com": "163",
    "smtp.aol.com": "aol",
    "smtp.ethereal.email": "ethereal",
    "smtp.fastmail.com": "fastmail",
    "smtp.gmail.com": "gmail googlemail gmail.com googlemail.com",
    "smtp.mail.me.com": "icloud",
    "smtp.mail.ru": "mail.ru",
    "smtp.mail.yahoo.com": "yahoo",
    "smtp.mailersend.net": "mailersend",
    "smtp.mailgun.org": "mailgun",
    "smtp.mandrillapp.com": "mandrill",
    "smtp.naver.com": "naver",
    "smtp.office365.com": "outlook365",
    "smtp.postmarkapp.com": "postmark postmarkapp",
    "smtp.protonmail.ch": "proton protonmail",
    "smtp.qq.com": "qq",
    "smtp.resend.com": "resend",
    "smtp.sendgrid.net": "sendgrid",
    "smtp.sparkpostmail.com": "sparkpost",
    "smtp.yandex.ru": "yandex",
    "smtp.zoho.com": "zoho",
    "smtpout.secureserver.net": "godaddy",
}
_HOSTS = {name: host for host, names in _NAMES.items() for name in names.split()}


@on_call("npm:nodemailer.createTransport")
def transport(call: Call) -> Iterator[Found]:
    """A rarer name, or one that is not in sight, is a host that is not known."""
    options = call.argument(0)
    service = options.get("service") if options and options.is_mapping else None
    for name in service.texts() if service else ():
        host = _host(name.literal or "")
        rule = "net.literal" if host else "net.dynamic"
        yield Found("hosts", rule, host or "*", [name], contact="connects")


def _host(service: str) -> str | None:
    name = re.sub(r"[^a-z0-9.-]", "", service.rpartition("@")[2].lower())
    if name.startswith("ses-"):
        return f"email-smtp.{name.removeprefix('ses-')}.amazonaws.com"
    return _HOSTS.get(name)
