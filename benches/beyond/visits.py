"""Checks that visit only so many pages. They need a browser."""

from typing import Any

from .observing import page, stand_in
from .trial import Trial


def app(trial: Trial, pages: int, text: str) -> None:
    def answer(path: str, _: Any) -> str:
        links = "".join(
            f'<p><a href="/{letter * 3}s">{letter * 3}s</a>' for letter in "abcdefghijklmnopqrstuvwxyz"[:pages]
        )
        return page(links if path == "/" else f"<h2>{path[1:]}</h2><p>{text}")

    trial.write("reflexion.toml", f'[app]\nurl = "{stand_in(trial, answer)}"\n')


def try_searched_pages(trial: Trial) -> None:
    app(trial, 21, "No orders yet.")
    trial.write("README.md", "# Orchard\n\nPress <kbd>Ctrl</kbd>+<kbd>K</kbd> to open the search.\n")
    trial.audit("--only qa,workflow --depth 0", "013", "on 10 pages, but not every page was tried", "20 such pages")
