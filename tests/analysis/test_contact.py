"""Whether a URL is found to be a link, by where it goes."""

import re

import pytest

from portlint.testing import find, read_cases

URL = '"https://x.vendor.io/a"'
IMPORTS = """\
import dataclasses, json, logging, os, requests, sdk, shlex, subprocess
from django.db import models
from django.http import JsonResponse
from django.shortcuts import render
from flask import Flask, redirect, render_template
app = Flask(__name__)
log = logging.getLogger(__name__)
"""
SHOWN = {
    "template": "U = URL\ndef page(): return render_template('a.html', to=U)",
    "context": "U = URL\ndef page(request): return render(request, 'a.html', {'to': U})",
    "redirect": "U = URL\ndef page(): return redirect(U + '/b')",
    "response": "U = URL\ndef page(): return JsonResponse({'items': [{'to': U}]})",
    "route": "U = URL\n@app.get('/')\ndef page(): return {'to': U}",
    "markup": "U = URL\ndef footer(): return f'<a href=\"{U}\">Us</a>'",
    "formatted message": "U = URL\ndef hint(): return 'Read {} first'.format(U)",
    "log": "U = URL\nlog.info('at %s', U)",
    "exception": "U = URL\ndef fail(): raise ValueError(U)",
    "payload": "U = URL\ndef tell(hook): requests.post(hook, json={'see': U})",
    "helper": "U = URL\ndef show(to): print(to)\nshow(U)",
    "helper's result": "U = URL\ndef page(to): return to + '/b'\nprint(page(U))",
    "variable's fallback": "U = os.getenv('DOCS', URL)\nprint(U)",
    "inbound origin": "U = URL\napp.add_middleware(sdk.Cors, allow_origins=[U])",
}


def contacts(source):
    """Of the one host, in a project of one file or of several."""
    source = re.sub(r"\bURL\b", URL, source)
    files = read_cases(source)[0].files
    inventory = find({name: IMPORTS * name.endswith(".py") + text for name, text in files.items()})
    assert not inventory.unreadable
    return {each.contact for each in inventory.findings if each.value == "x.vendor.io"}


@pytest.mark.parametrize("source", SHOWN.values(), ids=SHOWN)
def test_a_url_that_is_only_shown_is_a_link(source):
    assert contacts(source) == {"link"}


@pytest.mark.parametrize("source", SHOWN.values(), ids=SHOWN)
def test_a_link_that_gains_an_unknown_call_is_one_no_longer(source):
    assert contacts(f"{source}\ndef sync(): sdk.fetch(U)") == {"unknown"}


def test_a_link_that_gains_a_connecting_call_connects():
    assert contacts(f"{SHOWN['template']}\ndef sync(): requests.get(U)") == {"connects"}


def test_a_host_that_two_urls_share_is_as_doubtful_as_either():
    source = "H = 'x.vendor.io'\nprint(f'https://{H}/a')\nsdk.fetch(f'https://{H}/b')"
    assert contacts(source) == {"unknown"}


# Each gives the URL to `USE`.
ROUTES = {
    "function": "def to(name): return URL + name\nUSE(to('b'))",
    "method": "class A:\n    def to(self): return URL\ndef f(a): USE(a.to())",
    "property": "class A:\n    @property\n    def to(self): return URL\ndef f(a): USE(a.to)",
    "attribute": "class A:\n    def __init__(self): self.to = URL\ndef f(a): USE(a.to)",
    "class attribute": "class A:\n    to = URL\n    def f(self): USE(self.to)",
    "parameter's default": "def f(to=URL): USE(to)",
    "rows": "R = [{'to': URL, 'id': 'a'}]\nfor r in R:\n    sdk.audit(r['id'])\n    USE(r['to'])",
    "nested keys": "T = {'a': {'to': URL}, 'to': 1}\nsdk.audit(T['to'])\nUSE(T['a'].get('to'))",
    "unknown key": "T = {'to': URL}\ndef f(key): USE(T[key])",
    "items": "T = {'to': URL}\nfor name, to in T.items(): USE(to)",
    "appended": "def f():\n    rows = []\n    rows.append({'to': URL})\n    USE(json.dumps(rows))",
    "record": (
        "@dataclasses.dataclass\nclass Item:\n    to: str\n    id: str\n"
        "ITEM = Item(to=URL, id='a')\nsdk.audit(ITEM.id)\nUSE(ITEM.to)"
    ),
    "column": (
        "class Item(models.Model):\n    to = models.URLField()\n"
        "def seed(): Item.objects.create(to=URL)\ndef f(item): USE(item.to)"
    ),
    "row": (
        "class Item(models.Model):\n    to = models.URLField()\n"
        "def seed(): Item(**{'to': URL}).save()\ndef f(item): USE(item.to)"
    ),
    "another module": "--- a.py\nU = URL\n--- b.py\nfrom a import U\nUSE(U)",
    "framework's settings": (
        "--- settings/base.py\nTO = URL\n"
        "--- b.py\nfrom django.conf import settings\nUSE(settings.TO)"
    ),
    "telling name": "DOCS_URL = URL\nUSE(DOCS_URL)",
    "telling key": "T = {'homepage': URL}\nUSE(T['homepage'])",
    "telling parameter": "def f(help_url): USE(help_url)\nf(help_url=URL)",
    "telling function": "def redirect_to(to): USE(to)\nredirect_to(URL)",
    "JavaScript": "--- a.js\nconst to = (id) => URL + id;\nUSE(to('b'));",
}


@pytest.mark.parametrize("source", ROUTES.values(), ids=ROUTES)
def test_the_end_of_the_route_decides(source):
    shows = "console.log" if ".js" in source else "print"
    assert contacts(source.replace("USE", shows)) == {"link"}
    assert contacts(source.replace("USE", "sdk.fetch")) == {"unknown"}


@pytest.mark.parametrize(
    "source",
    [
        "U = URL",
        "def to(): return URL",
        "T = {'to': URL, 'id': 'a'}\nprint(T['id'])",
        "sdk.setup(URL)",
        "sdk.clone(origin=URL)",
        "sdk.Client().info(URL)",
        "sdk.Crawler().index(URL)",
        "sdk.get_response(URL)",
        "def f(c): return dataclasses.replace(c, to=URL)",
        "U = URL\nsubprocess.run(shlex.split(f'fetcher --from {U}'))",
        "U = URL\ndef command(): return f'curl -s {U}'",
        "c = sdk.Client()\nc.base_url = URL\nprint(c.base_url)\nc.get('/')",
        "class S(sdk.Spider):\n    start = URL\n    def f(self): print(self.start)",
        "class C:\n    def __init__(self, to): sdk.fetch(to)\nprint(C(to=URL))",
        "class Feed(models.Model):\n    to = models.URLField()\nFeed.objects.create(to=URL)",
        "def f(*a, **k): sdk.fetch(*a, **k)\nf(URL)",
        "def got(f): return lambda: sdk.fetch(f())\n@got\ndef to(): return URL\nprint(to())",
        "U = URL\nprint(U)\nfor to in {U: 1}: sdk.fetch(to)",
        "U = URL\ndef f(a, b): sdk.fetch(f'{U}?q={a} {b}')",
        "U = URL\nsdk.open(f'url={U} user=app')",
        "Q = []\ndef add(): Q.append(URL); print(Q)\ndef run(): sdk.fetch(Q[0])",
        "def fill(t, to): t['to'] = to; print(t)\nT = {}\nfill(T, URL)\nsdk.fetch(T['to'])",
        "def start():\n    global U\n    U = URL\n    print(U)\ndef run(): sdk.fetch(U)",
        "def f(get=print): get(URL)\nf(sdk.fetch)",
        "def f(shop): shop.catalog.info(URL)",
        "--- a.py\nU = URL\nprint(U)\n--- b.py\ndef f():\n    from a import U\n    sdk.fetch(U)",
        "--- config.py\nU = URL\n"
        "--- b.py\nimport config\nprint(config.U)\napp.config.from_object(config)",
        "--- settings.py\nS3_ENDPOINT = URL\nprint(S3_ENDPOINT)",
        "import re\nU = URL\nsdk.Client(re.sub('^http', 'ws', U))",
        "import re\nU = URL\nsdk.Client(re.compile('a(.*)').match(U).group(1))",
        "sdk.Client(os.path.split(URL)[0])",
        "sdk.Client(fully_qualified_namespace=URL)",
        "sdk.Client(url_pattern=URL)",
        "sdk.setup({'support_url': 1, 'contact': {'endpoint': URL}})",
        "sdk.fetch('https://x.vendor.io/a?match=.*')",
        "sdk.go(\"select * from read_parquet('https://x.vendor.io/a') where a in b\")",
        "U = URL\nsdk.go(f\"COPY t TO '{U}'\")",
        "sdk.start('fetcher --from https://x.vendor.io/a --to here')",
        "sdk.start('fetcher pull https://x.vendor.io/a')",
        "sdk.load('<config><server url=\"https://x.vendor.io/a\"/></config>')",
        "class C:\n    U = URL\nprint(C.U)\nsdk.Client(getattr(C, 'U', None))",
        "class C:\n    u = URL\nprint(C.u)\ndef f(name): sdk.fetch(getattr(C(), name))",
        "class C:\n    u = URL\n    def f(self): print(self.u); sdk.fetch('{0.u}/x'.format(self))",
        "import pydantic\nclass C(pydantic.BaseModel):\n    u: str = URL\n"
        "c = C()\nprint(c.u)\nsdk.Client(**c.model_dump())",
        "class C:\n    def __init__(self): self.u = URL\nc = C()\nprint(c.u)\nsdk.go(**vars(c))",
        "sdk.queue.put({'homepage': URL})\ndef work(job): sdk.fetch(job['homepage'])",
        "sdk.queue.put({'homepage': URL})\ndef work(job): sdk.fetch(job.get('homepage'))",
        "--- a.js\nsdk.on('a', (e) => sdk.fetch(e.homepage));\nsdk.emit('a', { homepage: URL });",
        "def pull(agent): agent.download({'href': URL}['href'])",
        "U = URL\nprint(U)\nsdk.mirrors.extend([U])",
        "sdk.load('[remote]\\nserver = https://x.vendor.io/a')",
    ],
)
def test_doubt_is_never_a_link(source):
    assert contacts(source) == {"unknown"}


@pytest.mark.parametrize(
    "source",
    [
        "__url__ = URL",
        "--- settings.py\nCSRF_TRUSTED_ORIGINS = [URL]",
        "sdk.configure({'csp': {'script-src': [URL]}})",
        "def merge(more):\n    for k, v in more.items(): sdk.policy[k].extend(v)\n"
        "merge({'script-src': [URL]})",
        "sdk.checkout(success_url=URL)",
        "sdk.Field(attrs={'placeholder': URL})",
        "def f(response): response['Location'] = URL",
        "class P(models.Model):\n    def get_absolute_url(self): return URL",
        "--- context_processors.py\ndef footer(request): return {'blog': URL}",
        "class S(models.Model):\n    homepage = models.URLField()\nS(homepage=URL).save()",
        "class V(sdk.View):\n    def get_context_data(self):\n"
        "        c = super().get_context_data()\n        c['blog'] = URL\n        return c",
    ],
)
def test_where_a_url_leaves_the_project_its_name_there_decides(source):
    assert contacts(source) == {"link"}


@pytest.mark.parametrize(
    "source",
    [
        "--- a.js\nexport const f = (a) => [URL].includes(a);",
        "def f(a): return a == URL",
        "def f(): return {'links': [{'rel': URL}]}",
    ],
)
def test_an_identifier_is_no_host(source):
    assert contacts(source) == set()


def test_a_url_that_is_lost_keeps_the_name_that_it_was_written_under():
    assert contacts("def add(board): board.pin({'href': URL}['href'])") == {"link"}
    assert contacts("def add(board): board.pin({'to': URL}['to'])") == {"unknown"}
