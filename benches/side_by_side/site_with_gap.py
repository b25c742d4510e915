"""benches/site.py with one page gone, so that the links to it are broken: site_with_gap.py PATH PORT."""

import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any


def main() -> None:
    gone = sys.argv.pop(1)
    # Under its own name it would be the standard library's.
    app = sys.modules["app"] = ModuleType("app")
    SourceFileLoader("app", str(Path(__file__).parent.parent / "site.py")).exec_module(app)
    activate = app.Site.server_activate

    def without_page(site: Any) -> None:
        del site.files[gone]
        activate(site)

    app.Site.server_activate = without_page
    app.main()


if __name__ == "__main__":
    main()
