"""Server and browser in one tree. Each host is named for the side that contacts it."""

import json

import pytest

from portlint.testing import find, read_cases


def package(*names):
    return f"--- package.json\n{json.dumps({'dependencies': dict.fromkeys(names, '1')})}\n"


PROJECTS = f"""
=== a Vite client beside a server
{package("vite", "express")}
--- server/index.js
import {{ rates }} from "../shared/rates.js";
import type {{ Chart }} from "../src/chart";
fetch("https://server.vendor.io");
--- shared/rates.js
export const rates = () => fetch("https://server.shared.vendor.io");
--- src/main.jsx
import {{ createRoot }} from "react-dom/client";
import {{ rates }} from "../shared/rates.js";
import("./chart");
--- src/chart.ts
fetch("https://browser.vendor.io?key=" + process.env.MAP_KEY);
--- src/Unused.jsx
export const Unused = () => <i onClick={{() => fetch("https://browser.unused.vendor.io")}} />;
--- src/digest.jsx
import {{ send }} from "./mail.js";
send(<p />, fetch("https://server.digest.vendor.io"));
--- src/mail.js
export const send = () => process.env.MAIL_TOKEN;
--- src/ping.js
fetch("https://server.ping.vendor.io");
=== Next.js, with an app folder
{package("next")}
--- app/page.tsx
import {{ Map }} from "../components/map";
import {{ Prices }} from "../components/prices";
import "../lib/billing.client";
export default async () => <Map at={{await fetch("https://server.page.vendor.io")}} />;
--- components/prices.tsx
export const Prices = async () => <p>{{await fetch("https://server.prices.vendor.io")}}</p>;
--- lib/billing.client.ts
fetch("https://server.billing.vendor.io");
--- components/map.tsx
// The map.
"use client";
import {{ tiles }} from "../lib/tiles";
import {{ save, call }} from "../lib/actions";
export const Map = () => <i onClick={{() => call("https://server.passed.vendor.io")}} />;
--- lib/tiles.ts
export const tiles = () => fetch("https://browser.vendor.io");
--- lib/actions.ts
"use server";
export const save = () => fetch("https://server.action.vendor.io");
export const call = (url) => fetch(url);
=== Next.js, with a pages folder
{package("next")}
--- pages/index.tsx
import {{ stock }} from "../lib/stock";
import {{ track }} from "../lib/track";
const FEED = "https://server.feed.vendor.io";
const TILES = "https://browser.tiles.vendor.io";
export async function getServerSideProps() {{ return [stock(), await fetch(FEED)]; }}
export default function Home() {{ return <i onClick={{() => track(fetch(TILES))}} />; }}
--- pages/api/hook.tsx
export default () => fetch("https://server.api.vendor.io");
--- lib/stock.ts
export const stock = () => fetch("https://server.stock.vendor.io");
--- lib/track.ts
export const track = () => fetch("https://browser.track.vendor.io");
=== React Router
{package("@react-router/dev")}
--- app/routes/home.tsx
import "../chat.client";
export {{ action }} from "../save";
const banner = await fetch("https://server.banner.vendor.io");
export const loader = () => fetch("https://server.vendor.io");
export const clientLoader = () => fetch("https://browser.vendor.io");
export default () => <p>{{banner}}</p>;
--- app/save.ts
export const action = () => fetch("https://server.save.vendor.io");
--- app/chat.client.ts
new WebSocket("wss://browser.chat.vendor.io");
=== Nuxt
{package("nuxt")}
--- pages/index.vue
<script setup>
import {{ NEWS }} from "~/utils/news";
const {{ data }} = useFetch(NEWS);
const rates = await $fetch("https://server.rates.vendor.io");
onMounted(async () => await $fetch("https://browser.vendor.io"));
</script>
--- utils/news.ts
export const NEWS = "https://server.news.vendor.io";
--- server/api/a.ts
export default () => $fetch("https://server.vendor.io");
=== SvelteKit
{package("@sveltejs/kit")}
--- src/routes/+page.svelte
<script>import {{ like }} from "$lib/like";</script>
--- src/routes/+page.ts
import Card from "$lib/Card.svelte";
export const load = () => fetch("https://server.vendor.io");
--- src/lib/Card.svelte
<script>const open = () => fetch("https://browser.card.vendor.io");</script>
--- src/lib/like.ts
export const like = () => fetch("https://browser.vendor.io");
=== scripts that a server hands out
{package("express")}
--- public/app.js
document.title = fetch("https://browser.vendor.io");
--- report.jsx
export default <p>{{fetch("https://server.vendor.io")}}</p>;
--- client/invoice.jsx
export const invoice = () => <p>{{fetch("https://server.invoice.vendor.io")}}</p>;
--- banner.js
"use client";
export const banner = () => fetch("https://server.banner.vendor.io");
=== frameworks that are not modelled
{package("vite", "@solidjs/start", "@tanstack/react-start", "@builder.io/qwik-city")}
--- src/routes/solid.tsx
const get = async () => {{ "use server"; return fetch("https://server.solid.vendor.io") }};
export default () => <p onClick={{get}} />;
--- src/routes/tanstack.tsx
import {{ createServerFn }} from "@tanstack/react-start";
const get = createServerFn().handler(() => fetch("https://server.tanstack.vendor.io"));
export const Route = {{ loader: () => get(), component: () => <p /> }};
--- src/routes/qwik.tsx
import {{ routeLoader$ }} from "@builder.io/qwik-city";
export const useX = routeLoader$(() => fetch("https://server.qwik.vendor.io"));
export default () => <p />;
--- src/client.tsx
import ReactDOM from "react-dom/client";
import {{ Route }} from "./routes/plain";
ReactDOM.hydrateRoot(document, <Route />);
--- src/routes/plain.tsx
export const Route = {{ loader: () => fetch("https://server.plain.vendor.io") }};
=== signs of a server in what an app imports
{package("vite")}
--- src/main.jsx
import {{ createRoot }} from "react-dom/client";
import "./inline"; import "./marked"; import "./store"; import "./observed";
--- src/inline.js
export async function get() {{ "use server"; fetch("https://server.inline.vendor.io") }}
--- src/marked.js
import {{ server$ }} from "some-framework";
export const get = server$(() => fetch("https://server.marked.vendor.io"));
--- src/store.js
import pg from "pg";
export const get = () => fetch("https://server.store.vendor.io");
--- src/observed.js
import {{ observer }} from "mobx-react";
export const get = () => fetch("https://browser.vendor.io");
--- src/nightly.jsx
console.log(<p />, fetch("https://server.nightly.vendor.io"));
=== names that only a framework gives a meaning
--- package.json
{{"scripts": {{"work": "tsx --watch work.ts"}}, "dependencies": {{"@remix-run/react": "2"}}}}
--- main.js
import express from "express";
import "./app/stripe.client.js";
--- app/stripe.client.js
export const get = () => fetch("https://server.stripe.vendor.io");
--- work.ts
import "./app/queue.client";
--- app/queue.client.ts
export const get = () => fetch("https://server.queue.vendor.io");
--- lib/mail.client.ts
export const get = () => fetch("https://server.mail.vendor.io");
--- app/pages/listed-in-routes.tsx
export const loader = () => fetch("https://server.listed.vendor.io");
export default () => <p />;
=== what a server calls as it renders
{package("next", "nuxt")}
--- app/prices.tsx
"use client";
const FEED = "https://server.feed.vendor.io", LATER = "https://browser.later.vendor.io";
const early = fetch("https://server.early.vendor.io");
export default function Prices() {{
  const feed = use(fetch(FEED));
  const rates = useMemo(() => fetch("https://server.memo.vendor.io"), []);
  useEffect(() => {{ fetch(LATER) }}, []);
  return <i title="é" onClick={{() => fetch("https://browser.vendor.io")}} />;
}}
--- components/Island.server.vue
<script setup>const load = () => $fetch("https://server.island.vendor.io");</script>
--- components/Rates.vue
<script setup>const rates = $fetch("https://server.rates.vendor.io");</script>
--- emails/welcome.tsx
export const Welcome = () => <p>{{fetch("https://server.welcome.vendor.io")}}</p>;
=== helpers that a component calls as it renders
{package("next")}
--- app/cart.tsx
"use client";
import {{ prices as load, save, poll, stock }} from "../lib/api";
import {{ Badge }} from "../lib/badge";
const local = () => fetch("https://server.local.vendor.io");
export default function Cart() {{
  const all = [use(load()), use(local()), useMemo(stock, [])];
  useEffect(() => {{ poll() }}, [poll]);
  return <Badge onClick={{save}} />;
}}
--- lib/api.ts
const inner = () => Promise.all([1].map(() => fetch("https://server.inner.vendor.io")));
export const prices = () => inner();
export const stock = () => fetch("https://server.stock.vendor.io");
export const save = () => fetch("https://browser.save.vendor.io");
export function poll() {{ fetch("https://browser.poll.vendor.io").then(() => poll()) }}
--- lib/badge.tsx
export const Badge = () => <i>{{use(fetch("https://server.badge.vendor.io"))}}</i>;
"""
NEXT = {"package.json": '{"dependencies": {"next": "15"}}'}


@pytest.mark.parametrize("case", read_cases(PROJECTS), ids=lambda case: case.name)
def test_a_host_that_only_a_browser_names_is_a_link(case):
    hosts = [each for each in find(case.files).findings if each.rule == "net.literal"]
    assert len({each.value for each in hosts}) == "".join(case.files.values()).count("://")
    for host in hosts:
        assert (host.contact == "link") == host.value.startswith("browser."), host


def test_only_its_variables_count_for_the_service():
    source = '"use client";\n() => fetch(process.env.NEXT_PUBLIC_API + Date.now() + Math.random());'
    findings = find({"a.js": source, **NEXT}).findings
    assert [each.value for each in findings] == ["NEXT_PUBLIC_API"]


def test_a_directive_in_browser_code_is_still_used():
    source = '"use client";\nDate.now(); // portlint: allow clock.now -- shown\nDate.now();'
    assert [each.site.line for each in find({"a.js": source, **NEXT}).findings] == [2]


def test_what_a_start_command_runs_is_the_server_s(scratch):
    scratch.contract()
    scratch.write("package.json", NEXT["package.json"])
    scratch.write("poll.js", '"use client";\nsetInterval(() => fetch("https://a.vendor.io"));')
    assert scratch.check() == (0, ["note net.literal a.vendor.io"])
    scratch.write("Procfile", "worker: node poll.js\n")
    assert scratch.check() == (1, ["error net.literal a.vendor.io"])


def test_a_dot_server_folder_is_scanned(scratch):
    scratch.contract()
    scratch.write("app/root.js", 'import "./.server/db.js";')
    scratch.write("app/.server/db.js", "process.env.DB_KEY;")
    assert scratch.check() == (1, ["error env.static DB_KEY"])


@pytest.mark.parametrize(("ssr", "contact"), [("false", "link"), ("true", "connects")])
def test_a_single_page_app_has_no_server(ssr, contact):
    files = {
        "package.json": '{"devDependencies": {"@react-router/dev": "7"}}',
        "react-router.config.ts": f"export default {{\n  ssr: {ssr},\n}};",
        "app/feed.ts": "export const feed = () => fetch('https://feed.vendor.io');",
    }
    assert [each.contact for each in find(files).findings] == [contact]
