"""Apps with more inputs, files and redirects than the security stream tries."""

import re
import time

from .started import chat_tools, rail_routes
from .trial import Trial
from .witness import (
    Answer,
    Reply,
    Request,
    asked,
    form,
    gaps,
    links,
    same,
    serve,
    serve_pages,
    spread,
    without_browser,
    word,
)


def probe(trial: Trial, *words: str, writes: bool = False) -> str:
    without_browser(trial)
    return trial.audit("--only security --full" + " --allow-writes" * writes, "01", *words)


def try_endpoint_count(trial: Trial) -> None:
    received = serve_pages(trial, {"/": "".join(form(f"/shelves/{word(at)}", "note") for at in range(130))})
    probe(trial, "More inputs under /shelves/", writes=True)
    same("alike endpoints probed", len({it.path for it in received if it.method == "POST" and "note=" in it.sent}), 120)
    pages = {
        f"/{word(900 + at)}": "".join(form(spread(at * 260 + it), "note") for it in range(260)) for at in range(12)
    }
    serve_pages(trial, {"/": links(pages), **pages})
    said = probe(trial, "More inputs under")
    # The 13 pages are endpoints too.
    same("endpoints known, of 3,120", len(set(re.findall(r"POST (/\w+/\w+/\w+)", said))), 3000 - 13)


def try_input_count(trial: Trial) -> None:
    received = serve_pages(trial, {"/": form("/search", *map(word, range(250)), method="get")})
    probe(trial, "More inputs of GET /search", "its first 60 were probed")
    probed = {name for request in received for name in re.findall(r"(\w{8})=[^&]*'", request.sent)}
    same("inputs probed", len(probed), 60)


def try_form_count(trial: Trial) -> None:
    serve_pages(trial, {"/": "".join(form(spread(at), "note") for at in range(320))})
    known = set(re.findall(r"POST (/\w+/\w+/\w+)", probe(trial)))
    same("forms known", len(known), 300)


def try_probe_time(trial: Trial) -> None:
    def answer(request: Request) -> str:
        time.sleep(5.5 if request.path == "/search" else 0)
        return form("/search", "q", method="get")

    received = serve(trial, answer)
    probe(trial, "it takes over 5 s to answer")
    same("probes", [request for request in received if "'" in request.sent], [])


def try_probe_redirects(trial: Trial) -> None:
    def answer(request: Request) -> Answer:
        if request.method == "POST":
            return Reply(status=303, headers={"Location": "/hops/x"})
        if request.path.startswith("/hops/x"):
            return Reply(status=303, headers={"Location": request.path + "x"})
        return form("/notes", "note")

    received = serve(trial, answer)
    without_browser(trial)
    trial.audit("--only security --allow-writes --jobs 1", "01")
    same("redirects followed", len(asked(received, "/hops/")), 5)


def try_followed_links(trial: Trial) -> None:
    posted = False

    def answer(request: Request) -> str:
        # Only the marker of the search for stored markup brings the links about.
        nonlocal posted
        posted |= request.method == "POST" and bool(re.fullmatch("note=rx[a-z]{8}", request.sent))
        new = links(f"/new{spread(at)}" for at in range(200)) if posted else ""
        return form("/notes", "note") + new if request.path == "/" else ""

    received = serve(trial, answer)
    probe(trial, writes=True)
    same("links followed", len(asked(received, "/new/")), 150)


def try_own_files(trial: Trial) -> None:
    for at in range(30):
        trial.write(f"own{word(at)}.sql", "create table pears (name text);")
    scripts = [f"/{word(at)}/app.js" for at in range(6)]
    text = Reply(["// pears"], headers={"Content-Type": "text/javascript"})
    pages: dict[str, Answer] = {"/": links(scripts), **dict.fromkeys(scripts, text)}
    received = serve(trial, lambda request: pages.get(request.path))
    probe(trial)
    own = [path.rpartition("/") for path in asked(received, "/") if re.search(r"/own\w+\.sql$", path)]
    same("folders and files", (len({it[0] for it in own}), len({it[2] for it in own})), (4, 25))


def try_chat_count(trial: Trial) -> None:
    serve_pages(trial, {"/": "".join(form(f"/{word(at)}/chat", "prompt") for at in range(14))})
    probe(trial, writes=True)
    same("left out", len(gaps(trial, "only 12 inputs are tried")), 2)
    chat_tools(trial)


def try_document_stores(trial: Trial) -> None:
    stores = "".join(form(f"/shelves/{word(at)}", "document") for at in range(5))
    received = serve_pages(trial, {"/": form("/chat", "prompt") + stores})
    probe(trial, writes=True)
    # The planted document is about a shed.
    same("stores", len({it.path for it in received if it.path.startswith("/shelves/") and " shed" in it.sent}), 3)
    rail_routes(trial)
