"""Pages that take longer, or hold more, than the browser is given. What is just within a limit is the control."""

import itertools
import time
from collections.abc import Iterator

from .trial import Trial, expect
from .witness import (
    HEAD,
    Answer,
    Reply,
    Request,
    asked,
    between,
    findings,
    gaps,
    links,
    report,
    same,
    serve,
    serve_pages,
    spread,
    word,
)

# The audit asks for the address only if it saw the link.
DRAW = """<script>function draw(name) {
  const link = Object.assign(document.createElement("a"), {href: "/drawn/" + name, text: name});
  document.querySelector("main").append(link);
}</script>"""


def button(label: str, script: str) -> str:
    return f'<button onclick="{script}">{label}</button>'


def pictures(count: int, run: int) -> str:
    """Images with no text, in lists of `run`."""
    row = '<li><img src="data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="'
    return f"""<ul>{f'{row} width="30" height="30"></li>' * run}</ul>""" * (count // run)


def try_streaming_page(trial: Trial) -> None:
    def dripping() -> Iterator[str]:
        yield HEAD + DRAW + "<script>draw('early')</script>"
        for _ in range(200):
            time.sleep(0.2)
            yield "<p>pears"
        yield "<script>draw('late')</script>"

    def answer(request: Request) -> Answer:
        return Reply(dripping()) if request.path == "/beyond" else links(["/beyond"])

    received = serve(trial, answer)
    trial.audit("--only ux --depth 0", "01")
    same("links seen", asked(received, "/drawn/"), {"/drawn/early"})


def try_awaited_request(trial: Trial) -> None:
    def answer(request: Request) -> str:
        time.sleep({"/early": 4, "/late": 9}.get(request.path, 0))
        script = "<script>for (const name of ['early', 'late']) fetch('/' + name).then(() => draw(name))</script>"
        return DRAW + script if request.path == "/" else ""

    received = serve(trial, answer)
    trial.audit("--only ux --depth 0", "01")
    same("links seen", asked(received, "/drawn/"), {"/drawn/early"})


def try_recorded_requests(trial: Trial) -> None:
    # What the page's policy forbids is a request too, and costs no connection.
    page = """<meta http-equiv="Content-Security-Policy" content="img-src 'none'"><script>
      fetch('/api/early');
      for (let number = 0; number < 3100; number++) new Image().src = '/pictures/' + number;
      setTimeout(() => fetch('/api/late'), 100);
    </script>"""
    head = Reply([HEAD.replace("<main><h1>Beyond</h1>", page + "<main><h1>Beyond</h1>")])
    received = serve_pages(trial, {"/": head, "/api/early": Reply(status=500), "/api/late": Reply(status=500)})
    trial.audit("--only ux --depth 0", "1")
    same("sent", asked(received, "/api/late"), {"/api/late"})
    failed = str(findings(trial, "failed-request"))
    same("early and late reported", ("/api/early" in failed, "/api/late" in failed), (True, False))


def try_dialog_count(trial: Trial) -> None:
    page = """<script>for (let number = 1; number <= 40; number++) {
      alert('Pears');
      const call = new XMLHttpRequest();
      call.open('GET', '/closed/' + number, false);
      call.send();
    }</script>"""
    received = serve_pages(trial, {"/": links(["/beyond"]), "/beyond": page})
    trial.audit("--only ux --depth 0", "1", "page-hangs")
    same("dialogs closed", len(asked(received, "/closed/")), 24)


def try_click_timer(trial: Trial) -> None:
    pages = {
        "/early": button("Pears", "setTimeout(() => draw('early'), 2600)"),
        "/late": button("Plums", "setTimeout(() => draw('late'), 8000)"),
        "/busy": button("Figs", "this.after('Ripe'); setTimeout(() => draw('busy'), 2600)"),
    }
    received = serve_pages(trial, {"/": links(pages), **{path: DRAW + page for path, page in pages.items()}})
    trial.audit("--only ux --depth 2", "01")
    same("links seen", asked(received, "/drawn/"), {"/drawn/early"})


def try_load_timer(trial: Trial) -> None:
    timers = "<script>setTimeout(() => draw('early'), 1200); setTimeout(() => draw('late'), 4000)</script>"
    received = serve_pages(trial, {"/": DRAW + timers})
    trial.audit("--only ux --depth 0", "01")
    same("links seen", asked(received, "/drawn/"), {"/drawn/early"})


def try_alike_controls(trial: Trial) -> None:
    def row(name: str, count: int) -> str:
        return "".join(button(f"Show {at}", f"fetch('/used/{name}/{at}'); this.after('Ripe')") for at in range(count))

    pages = {"/few": row("few", 12), "/many": row("many", 13)}
    received = serve_pages(trial, {"/": links(pages), **pages})
    trial.audit("--only ux --depth 1", "01", "11 more controls like")
    same("used of 12", len(asked(received, "/used/few/")), 12)
    same("used of 13", asked(received, "/used/many/"), {"/used/many/0", "/used/many/12"})


def try_revealed_controls(trial: Trial) -> None:
    page = """<div id="shelf"></div><script>
      function use(it) { fetch('/used/' + it.textContent); it.after('Ripe') }
      function show(names) {
        shelf.innerHTML = names.map(name => `<button onclick="use(this)">${name}</button>`).join('');
      }
    </script>"""
    openers = (button(f"Shelf {word(at)}", f"show({[word(at * 10 + it) for it in range(10)]})") for at in range(5))
    received = serve_pages(trial, {"/": "".join(openers) + page})
    trial.audit("--only ux --depth 2", "01", "many controls of the same shape were used already")
    same("used of 50", len(asked(received, "/used/")), 40)


def try_overlay_count(trial: Trial) -> None:
    layer = """<div class="layer" style="position: fixed; inset: 0; background: white">Welcome
      <button onclick="this.parentNode.remove()">Close</button></div>"""
    escape = "<script>onkeydown = () => [...document.querySelectorAll('.layer')].pop()?.remove()</script>"
    # The address is put together, since the audit requests one that stands in the handler of a control it cannot use.
    use = "fetch('/used/' + this.textContent); this.after('Ripe')"
    pages = {f"/{name}": button(name, use) + layer * count + escape for name, count in (("few", 6), ("many", 20))}
    received = serve_pages(trial, {"/": links(pages), **pages})
    trial.audit("--only ux --depth 1", "01")
    same("used", asked(received, "/used/"), {"/used/few"})
    expect(str(gaps(trial, "behind an overlay that the audit could not dismiss")), "“many” on /many")


def try_clicked_links(trial: Trial) -> None:
    for script, clicked in ("", 2), ("this.title = 'Seen'", 16):
        handler = f' onclick="{script}"' if script else ""
        page = "".join(f'<a href="/notes/{at}"{handler}>{word(at)}</a> ' for at in range(20))
        received = serve_pages(trial, {"/": page})
        trial.audit("--only ux --depth 1 --full", "01")
        same("requested", len(asked(received, "/notes/")), 20)
        same("controls", report(trial)["coverage"]["controls"]["total"], clicked)


def unnamed_images(trial: Trial, pages: dict[str, str]) -> int:
    serve_pages(trial, {"/": links(pages), **pages})
    trial.audit("--only accessibility --depth 0 --full", "1")
    return sum(len(finding["locations"]) for finding in findings(trial, "image-alt"))


def try_alike_rows(trial: Trial) -> None:
    same("places in a list of 60", unnamed_images(trial, {"/list": pictures(60, 60)}), 60)
    same("places in a list of 61", unnamed_images(trial, {"/list": pictures(61, 61)}), 20)


def try_axe_elements(trial: Trial) -> None:
    same("places of 150", unnamed_images(trial, {"/list": pictures(150, 50)}), 100)


def try_finding_size(trial: Trial) -> None:
    same("places of 300", unnamed_images(trial, {spread(at): pictures(20, 20) for at in range(15)}), 200)
    same("tests of 15", max(len(finding["test"]) for finding in findings(trial, "image-alt")), 12)


def try_focus_rings(trial: Trial) -> None:
    style = "<style>p { outline: none } .marked:focus { background: gold }</style>"
    for before, found in (59, 1), (60, 0):
        stops = ['<p class="marked" tabindex="0">Pears</p>'] * before + ['<p class="bare" tabindex="0">Plums</p>']
        rows = "".join(f"<div>{''.join(stops[at : at + 20])}</div>" for at in range(0, len(stops), 20))
        serve_pages(trial, {"/": style + rows})
        trial.audit("--only accessibility --depth 0 --full", "01")
        same(f"findings after {before} stops", len(findings(trial, "focus-invisible")), found)


def try_screenshot_count(trial: Trial) -> None:
    gone = [spread(number) for number in range(85)]
    pages = {f"/{word(900 + at)}": links(gone[at * 5 : at * 5 + 5]) for at in range(17)}
    serve_pages(trial, {"/": links(pages), **pages, **dict.fromkeys(gone)})
    trial.audit("--only ux --depth 0 --jobs 4", "1")
    same("findings", len(findings(trial, "broken-link")), 85)
    shown = "".join(file.read_text() for file in trial.project.glob(".reflexion/reports/*.html"))
    same("screenshots", shown.count("<figure"), 80)


def try_soak_count(trial: Trial) -> None:
    # A button that goes away cannot be repeated, which keeps its turn short.
    names = iter(map(word, itertools.count()))
    pages = {
        spread(at): "".join(button(name, f"this.replaceWith('{name}')") for name in itertools.islice(names, 11))
        for at in range(6)
    }
    serve_pages(trial, {"/": links(pages), **pages})
    trial.audit("--only performance --soak --depth 1", "01")
    between("not repeated", len(gaps(trial, "a soak has a limit")), 6, 19)


def try_self_test_size(trial: Trial) -> None:
    pages = [spread(at) for at in range(20)]
    serve_pages(trial, {"/": links(pages)})
    trial.audit("--only ux --self-test --depth 0", "01")
    # Only an address beyond the walk, which begins with the front page, is made to fail.
    failing = {plant["place"] for plant in report(trial)["self_test"]["plants"] if plant["kind"] == "server-error"}
    same("beyond the walk", failing, set(pages[15:]))
