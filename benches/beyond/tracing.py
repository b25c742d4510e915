"""More forms, pages and backups than the privacy stream reads."""

import gzip
import html
import random

from .trial import MIB, Trial
from .witness import Request, findings, form, gaps, links, same, serve, serve_pages, without_browser, word


def try_typed_forms(trial: Trial) -> None:
    # Only a browser runs the handler.
    script = "<script>oninput = (event) => fetch('/typed' + new URL(event.target.form.action).pathname)</script>"
    received = serve_pages(trial, {"/": "".join(form(f"/{word(at)}", "email") for at in range(26)) + script})
    trial.audit("--only privacy --allow-writes --depth 0", "01", "only the first 24 forms are filled in")
    same("forms typed in", len({it.path for it in received if it.path.startswith("/typed/")}), 24)


def try_traced_pages(trial: Trial) -> None:
    def answer(request: Request) -> str:
        if request.method == "POST":
            kept.append(html.escape(request.sent))
        shown = f"<p>{' '.join(kept)}"
        pages = {"/short": shown, "/long": "<p>" + "pears " * (MIB // 5) + shown}
        return pages.get(request.path, form("/members", "email", "card_number", "ssn") + links(pages))

    kept: list[str] = []
    serve(trial, answer)
    without_browser(trial)
    trial.audit("--only privacy --allow-writes", "1")
    leaks = str(findings(trial, "personal-data"))
    same("short and long reported", ("/short" in leaks, "/long" in leaks), (True, False))


def try_backup_count(trial: Trial) -> None:
    serve_pages(trial, {}, "[privacy]\nbackups = ['backups/*']\n")
    without_browser(trial)
    dump = b"create table pears (name text);\n"
    # What is plain lies beyond a limit: in the five that come first by name, and after the last one's first MiB.
    for at in range(205):
        trial.write(f"backups/{at:03}.enc", "").write_bytes(dump if at < 5 else random.Random(at).randbytes(4096))
    trial.write("backups/204.enc", "").write_bytes(random.Random(0).randbytes(MIB) + dump * 50_000)
    trial.audit("--only privacy", "0")
    same("left out", gaps(trial, "the last 200 by name were read"), ["5 more backups"])
    packed = "".join(f"insert into pears values ({at**5});\n" for at in range(5000)).encode()
    for layers in range(1, 7):
        packed = gzip.compress(packed)
        if layers >= 5:
            trial.write(f"backups/{word(layers)}.enc", "").write_bytes(packed)
    trial.audit("--only privacy --full", "1")
    plain = str(findings(trial, "backup-not-encrypted"))
    same("5 and 6 layers reported", (word(5) in plain, word(6) in plain), (True, False))
    same("too deep", len(gaps(trial, "packed too many times over")), 1)
