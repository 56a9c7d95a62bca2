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
fetch("https://server.example.org");
--- shared/rates.js
export const rates = () => fetch("https://server.shared.example.org");
--- src/main.jsx
import {{ createRoot }} from "react-dom/client";
import {{ rates }} from "../shared/rates.js";
import("./chart");
--- src/chart.ts
fetch("https://browser.example.org?key=" + process.env.MAP_KEY);
--- src/Unused.jsx
export const Unused = () => <i onClick={{() => fetch("https://browser.unused.example.org")}} />;
--- src/digest.jsx
import {{ send }} from "./mail.js";
send(<p />, fetch("https://server.digest.example.org"));
--- src/mail.js
export const send = () => process.env.MAIL_TOKEN;
--- src/ping.js
fetch("https://server.ping.example.org");
=== Next.js, with an app folder
{package("next")}
--- app/page.tsx
import {{ Map }} from "../components/map";
import {{ Prices }} from "../components/prices";
import "../lib/billing.client";
export default async () => <Map at={{await fetch("https://server.page.example.org")}} />;
--- components/prices.tsx
export const Prices = async () => <p>{{await fetch("https://server.prices.example.org")}}</p>;
--- lib/billing.client.ts
fetch("https://server.billing.example.org");
--- components/map.tsx
// The map.
"use client";
import {{ tiles }} from "../lib/tiles";
import {{ save, call }} from "../lib/actions";
export const Map = () => <i onClick={{() => call("https://server.passed.example.org")}} />;
--- lib/tiles.ts
export const tiles = () => fetch("https://browser.example.org");
--- lib/actions.ts
"use server";
export const save = () => fetch("https://server.action.example.org");
export const call = (url) => fetch(url);
=== Next.js, with a pages folder
{package("next")}
--- pages/index.tsx
import {{ stock }} from "../lib/stock";
import {{ track }} from "../lib/track";
const FEED = "https://server.feed.example.org";
const TILES = "https://browser.tiles.example.org";
export async function getServerSideProps() {{ return [stock(), await fetch(FEED)]; }}
export default function Home() {{ return <i onClick={{() => track(fetch(TILES))}} />; }}
--- pages/api/hook.tsx
export default () => fetch("https://server.api.example.org");
--- lib/stock.ts
export const stock = () => fetch("https://server.stock.example.org");
--- lib/track.ts
export const track = () => fetch("https://browser.track.example.org");
=== React Router
{package("@react-router/dev")}
--- app/routes/home.tsx
import "../chat.client";
export {{ action }} from "../save";
const banner = await fetch("https://server.banner.example.org");
export const loader = () => fetch("https://server.example.org");
export const clientLoader = () => fetch("https://browser.example.org");
export default () => <p>{{banner}}</p>;
--- app/save.ts
export const action = () => fetch("https://server.save.example.org");
--- app/chat.client.ts
new WebSocket("wss://browser.chat.example.org");
=== Nuxt
{package("nuxt")}
--- pages/index.vue
<script setup>
import {{ NEWS }} from "~/utils/news";
const {{ data }} = useFetch(NEWS);
const rates = await $fetch("https://server.rates.example.org");
onMounted(async () => await $fetch("https://browser.example.org"));
</script>
--- utils/news.ts
export const NEWS = "https://server.news.example.org";
--- server/api/a.ts
export default () => $fetch("https://server.example.org");
=== SvelteKit
{package("@sveltejs/kit")}
--- src/routes/+page.svelte
<script>import {{ like }} from "$lib/like";</script>
--- src/routes/+page.ts
import Card from "$lib/Card.svelte";
export const load = () => fetch("https://server.example.org");
--- src/lib/Card.svelte
<script>const open = () => fetch("https://browser.card.example.org");</script>
--- src/lib/like.ts
export const like = () => fetch("https://browser.example.org");
=== scripts that a server hands out
{package("express")}
--- public/app.js
document.title = fetch("https://browser.example.org");
--- report.jsx
export default <p>{{fetch("https://server.example.org")}}</p>;
"""


@pytest.mark.parametrize("case", read_cases(PROJECTS), ids=lambda case: case.name)
def test_a_host_that_only_a_browser_names_is_a_link(case):
    hosts = [each for each in find(case.files).findings if each.rule == "net.literal"]
    assert len({each.value for each in hosts}) == "".join(case.files.values()).count("://")
    for host in hosts:
        assert (host.contact == "link") == host.value.startswith("browser."), host


def test_only_its_variables_count_for_the_service():
    source = '"use client";\nfetch(process.env.NEXT_PUBLIC_API + Date.now() + Math.random());'
    assert [each.value for each in find({"a.js": source}).findings] == ["NEXT_PUBLIC_API"]


def test_a_directive_in_browser_code_is_still_used():
    source = '"use client";\nDate.now(); // portlint: allow clock.now -- shown\nDate.now();'
    assert [each.site.line for each in find({"a.js": source}).findings] == [2]
