"""The benchmarks' app: offices of 50 pages under one navigation. By default there is one, with two controls a page."""

import argparse
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby
from urllib.parse import parse_qs, quote, urlsplit

SECTIONS = {
    "sales": ["orders", "quotes", "customers", "discounts", "returns", "leads", "contracts", "renewals", "territories"],
    "stock": ["products", "suppliers", "shelves", "batches", "transfers", "recalls", "samples", "pallets", "barcodes"],
    "shipping": ["parcels", "carriers", "routes", "depots", "manifests", "tariffs", "drivers", "vehicles", "claims"],
    "finance": ["invoices", "payments", "refunds", "budgets", "expenses", "taxes", "forecasts", "assets", "loans"],
    "people": ["teams", "shifts", "holidays", "courses", "vacancies", "reviews", "benefits", "policies"],
}
PAGES = ["home", *SECTIONS, *(page for pages in SECTIONS.values() for page in pages)]
REGIONS = ["North", "South", "East", "West"]
STYLE = """
body { max-width: 60rem; margin: auto; padding: 1rem; font: 16px/1.5 system-ui, sans-serif; color: #1c2430 }
nav a { display: inline-block; padding: .4rem .7rem .4rem 0 }
table { width: 100%; border-collapse: collapse; text-align: left }
td { padding: .3rem 0; border-top: 1px solid #ccd }
section { margin: 1rem 0 }
button, select, input { padding: .4rem .7rem; font: inherit }
"""


@dataclass(frozen=True)
class Control:
    """`markup` holds an element with the control's id, and `handler` is the body of that element's listener."""

    markup: str
    event: str
    handler: str


def toggle(name: str, page: str) -> Control:
    return Control(
        f'<button id="{name}" aria-expanded="false">Notes on {page}</button>'
        f'<p id="{name}-notes" hidden>The {page} figures are checked every Monday.</p>',
        "click",
        f'const notes = byId("{name}-notes"); notes.hidden = !notes.hidden;'
        " event.target.ariaExpanded = String(!notes.hidden);",
    )


def fetch(name: str, page: str) -> Control:
    return Control(
        f'<button id="{name}">Total the {page}</button><p id="{name}-result" role="status"></p>',
        "click",
        f'byId("{name}-result").textContent = await ask("/api/{quote(page)}/total");',
    )


def form(name: str, page: str) -> Control:
    return Control(
        f'<form id="{name}"><label>Comment <input name="comment" required></label> '
        f'<button>Comment on {page}</button></form><p id="{name}-result" role="status"></p>',
        "submit",
        "event.preventDefault(); const body = new URLSearchParams(new FormData(event.target));"
        f' byId("{name}-result").textContent ='
        f' await ask("/api/{quote(page)}/comments", {{method: "POST", body}});',
    )


def select(name: str, page: str) -> Control:
    options = "".join(f"<option>{region}</option>" for region in REGIONS)
    return Control(
        f'<label for="{name}">Region for {page}</label> '
        f'<select id="{name}"><option value="">Everywhere</option>{options}</select>',
        "change",
        'for (const row of document.querySelectorAll("tbody tr"))'
        " row.hidden = !row.textContent.includes(event.target.value);",
    )


def dialog(name: str, page: str) -> Control:
    return Control(
        f'<button id="{name}">About {page}</button><dialog id="{name}-dialog" aria-label="About {page}">'
        f"<p>Each regional office keeps its own {page} records.</p>"
        '<form method="dialog"><button>Close</button></form></dialog>',
        "click",
        f'byId("{name}-dialog").showModal();',
    )


KINDS: list[Callable[[str, str], Control]] = [toggle, fetch, form, select, dialog]
# Without its listener a form still submits and a select still changes, so only these can be dead.
BUTTONS = (toggle, fetch, dialog)
# An office's path and a page's controls have no digits, since the audit takes what differs by a number for records.
OFFICES = ["", "lyon", "porto", "gent", "turku", "graz", "cork", "bern", "split", "malmo", "riga", "bari", "brno"]
TOPICS = ["", "old", "new", "late", "open", "held", "sent", "lost"]


@dataclass(frozen=True)
class Slot:
    office: str
    page: str
    kind: Callable[[str, str], Control]
    topic: str

    @property
    def subject(self) -> str:
        return " ".join(word for word in (self.office, self.topic, self.page) if word)


def slots_of(offices: list[str], controls: int) -> list[Slot]:
    return [
        Slot(office, page, KINDS[(controls * index + slot) % len(KINDS)], TOPICS[slot // len(KINDS)])
        for office in offices
        for index, page in enumerate(PAGES)
        for slot in range(controls)
    ]


def path_of(office: str, page: str) -> str:
    return "/" + "/".join(part for part in (office, "" if page == "home" else page) if part)


def amounts(page: str) -> list[int]:
    return [(sum(page.encode()) * (row + 7) * 37) % 9000 + 100 for row in range(12)]


def navigation(label: str, links: dict[str, str]) -> str:
    markup = " ".join(f'<a href="{path}">{name.title()}</a>' for name, path in links.items())
    return f'<nav aria-label="{label}">{markup}</nav>' if links else ""


def render(office: str, page: str, slots: list[Slot], unwired: set[Slot], offices: list[str]) -> str:
    markup, listeners = [], []
    for slot in slots:
        name = f"{slot.subject.replace(' ', '-')}-{slot.kind.__name__}"
        control = slot.kind(name, slot.subject)
        markup.append(f"<section>{control.markup}</section>")
        if slot not in unwired:
            handler = f"async (event) => {{ {control.handler} }}"
            listeners.append(f'byId("{name}").addEventListener("{control.event}", {handler});')
    neighbours = next((pages for section, pages in SECTIONS.items() if page in (section, *pages)), [])
    main_links = {name: path_of(office, name) for name in ("home", *SECTIONS)}
    near_links = {name: path_of(office, name) for name in neighbours}
    if page == "home":
        near_links = {name: path_of(name, "home") for name in offices if name}
    rows = "".join(
        f"<tr><td>{page[:3].upper()}-{row + 101}</td><td>{REGIONS[row % len(REGIONS)]}</td><td>{amount:,}</td></tr>"
        for row, amount in enumerate(amounts(page))
    )
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{page.title()} · Back office</title><link rel="icon" href="data:,"><link rel="stylesheet" href="/style.css">
</head><body><header>{navigation("Main", main_links)}{navigation("Section", near_links)}</header>
<main><h1>{page.title()}</h1>
<p>This quarter's {page} records from all four regions. Amounts are in euros, and are final once the month closes.</p>
{"".join(markup)}
<table><thead><tr><th>Reference</th><th>Region</th><th>Amount</th></tr></thead><tbody>{rows}</tbody></table></main>
<script>
const byId = (id) => document.getElementById(id);
const ask = async (path, options) => (await (await fetch(path, options)).json()).message;
{" ".join(listeners)}
</script></body></html>"""


class Site(ThreadingHTTPServer):
    # With the default of 5, parallel tabs overflow the queue and wait a second to connect again.
    request_queue_size = 128

    def __init__(self, port: int, offices: list[str], slots: list[Slot], unwired: set[Slot]) -> None:
        self.files = {"/style.css": ("text/css", STYLE)}
        self.comments: set[str] = set()
        for (office, page), group in groupby(slots, lambda slot: (slot.office, slot.page)):
            own = list(group)
            self.files[path_of(office, page)] = ("text/html", render(office, page, own, unwired, offices))
            for slot in own:
                api = f"/api/{quote(slot.subject)}"
                self.files[f"{api}/total"] = message(f"The total is {sum(amounts(page)):,} euros.")
                self.comments.add(f"{api}/comments")
        super().__init__(("127.0.0.1", port), Handler)


def message(text: str) -> tuple[str, str]:
    return "application/json", json.dumps({"message": text})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Site

    def do_GET(self) -> None:
        if file := self.server.files.get(urlsplit(self.path).path):
            self.answer(200, *file)
        else:
            self.not_found()

    do_HEAD = do_GET

    def do_POST(self) -> None:
        fields = parse_qs(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace"))
        if self.path not in self.server.comments:
            self.not_found()
        elif "comment" in fields:
            self.answer(200, *message(f"Noted: {fields['comment'][0]}"))
        else:
            self.answer(422, *message("Write a comment first."))

    def not_found(self) -> None:
        self.answer(404, "text/html", f"<!doctype html><title>Not found</title><p>No page at {escape(self.path)}")

    def answer(self, status: int, content_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def handle(self) -> None:
        # A closing tab resets its connections, and the audit would read the traceback as the app's error.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Keeps quiet."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("--dead", type=int, default=0, metavar="N", help="leave N buttons without a handler")
    sizes = range(len(PAGES), len(PAGES) * len(OFFICES) + 1, len(PAGES))
    parser.add_argument("--pages", type=int, default=sizes[0], choices=sizes, metavar="N", help="a multiple of 50")
    counts = range(1, len(KINDS) * len(TOPICS) + 1)
    parser.add_argument("--controls", type=int, default=2, choices=counts, metavar="N", help="on each page; default: 2")
    options = parser.parse_args()
    offices = OFFICES[: options.pages // len(PAGES)]
    slots = slots_of(offices, options.controls)
    buttons = [slot for slot in slots if slot.kind in BUTTONS]
    if not 0 <= options.dead <= len(buttons):
        parser.error(f"--dead must be from 0 to {len(buttons)}")
    unwired = {buttons[index * len(buttons) // options.dead] for index in range(options.dead)}
    try:
        site = Site(options.port, offices, slots, unwired)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {options.port}: {error}")
    with site, suppress(KeyboardInterrupt):
        site.serve_forever()


if __name__ == "__main__":
    main()
