"""Log-in through a provider: allauth, social-auth and Flask-Dance.

Only what the server asks counts, since it is the browser that visits the authorisation page.
"""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from portlint.api import Binding, Call, Found, Mapping, Site, Value, on_binding, on_call, on_mapping

from ..net.destinations import connections

_LISTS = ("INSTALLED_APPS", "AUTHENTICATION_BACKENDS", "SOCIAL_AUTH_AUTHENTICATION_BACKENDS")
_ALLAUTH, _SOCIAL = "allauth.socialaccount.providers", "social_core.backends"
_GITHUB = ["github.com", "api.github.com"]
_GOOGLE = ["accounts.google.com", "www.googleapis.com"]
_MICROSOFT = ["login.microsoftonline.com", "graph.microsoft.com"]
_IN_BOTH = {
    "apple": ["appleid.apple.com"],
    "discord": ["discord.com"],
    "facebook": ["graph.facebook.com"],
    "gitlab": ["gitlab.com"],
    "microsoft": _MICROSOFT,
    "slack": ["slack.com"],
}
_BACKENDS = {
    **{f"{_ALLAUTH}.{name}": hosts for name, hosts in _IN_BOTH.items()},
    **{f"{_SOCIAL}.{name}.*": hosts for name, hosts in _IN_BOTH.items()},
    f"{_ALLAUTH}.github": _GITHUB,
    f"{_ALLAUTH}.google": ["oauth2.googleapis.com", "www.googleapis.com"],
    f"{_SOCIAL}.github.GithubOAuth2": _GITHUB,
    f"{_SOCIAL}.google.GoogleOAuth2": _GOOGLE,
}
_BLUEPRINTS = {
    "atlassian": ["api.atlassian.com", "auth.atlassian.com"],
    "authentiq": ["connect.authentiq.io"],
    "azure": _MICROSOFT,
    "dexcom": ["api.dexcom.com"],
    "digitalocean": ["cloud.digitalocean.com"],
    "discord": ["discord.com"],
    "dropbox": ["api.dropbox.com"],
    "facebook": ["graph.facebook.com"],
    "fitbit": ["api.fitbit.com"],
    "github": _GITHUB,
    "gitlab": ["gitlab.com"],
    "google": _GOOGLE,
    "heroku": ["api.heroku.com", "id.heroku.com"],
    "linkedin": ["api.linkedin.com", "www.linkedin.com"],
    "meetup": ["api.meetup.com", "secure.meetup.com"],
    "nylas": ["api.nylas.com"],
    "orcid": ["orcid.org", "*.orcid.org"],
    "osm": ["www.openstreetmap.org"],
    "reddit": ["oauth.reddit.com", "www.reddit.com"],
    "salesforce": ["*.salesforce.com"],
    "slack": ["slack.com"],
    "spotify": ["api.spotify.com", "accounts.spotify.com"],
    "strava": ["www.strava.com"],
    "twitch": ["api.twitch.tv", "id.twitch.tv"],
    "zoho": ["www.zohoapis.com", "accounts.zoho.com"],
}


@on_binding("|".join(_LISTS))
def listed_in_a_module(binding: Binding) -> Iterator[Found]:
    return _backends(binding.value)


@on_mapping(*_LISTS)
def listed_in_a_mapping(mapping: Mapping) -> Iterator[Found]:
    for names in filter(None, map(mapping.value.get, _LISTS)):
        yield from _backends(names)


def _backends(names: Value) -> Iterator[Found]:
    """Each is reported where its name is written."""
    for name in names.flattened().texts():
        origin = next((piece.origin for piece in name.pieces if piece.origin), None)
        for backend, hosts in _BACKENDS.items():
            if fnmatchcase(name.pattern, backend):
                yield from _contacted(hosts, origin and origin.site)


@on_call(*(f"flask_dance.contrib.{name}.make_{name}_blueprint" for name in _BLUEPRINTS))
def blueprint(call: Call) -> Iterator[Found]:
    own = call.argument(None, "hostname", surely=True)
    if own:
        yield from (found._replace(contact="connects") for found in connections(own))
    if own is None or own.may_be_none:
        yield from _contacted(_BLUEPRINTS[call.name.split(".")[2]])


def _contacted(hosts: Iterable[str], at: Site | None = None) -> Iterator[Found]:
    return (Found("hosts", "net.literal", host, at=at, contact="connects") for host in hosts)
