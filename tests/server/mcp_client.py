"""The official Python client, for tests that are not async."""

import contextlib
import functools
import json
from pathlib import Path

import psutil
from anyio.from_thread import start_blocking_portal
from harness import BINARY
from waiting import DEADLINE


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client, self.called = portal, client, []

    def ask(self, method, *arguments):
        return self.portal.call(getattr(self.client, method), *arguments)

    def start(self, tool, progress=None, **arguments):
        """Gives a future, whose `cancel` cancels the call."""

        async def note(count, _total, message):
            progress.append((count, message))

        self.called.append(tool)
        call = functools.partial(self.client.call_tool, tool, arguments, progress_callback=None if progress is None else note)
        return self.portal.start_task_soon(call)

    def result(self, tool, **arguments):
        result = self.start(tool, **arguments).result(3 * DEADLINE)
        # Some hosts show the model only the text.
        assert json.loads(result.content[0].text) == result.structured_content
        return result

    def call(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.structured_content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.structured_content
        return result.structured_content["error"]

    def all(self, tool, cursor=0, **arguments):
        page = self.call(tool, cursor=cursor, **arguments)
        return page["items"] + (self.all(tool, page["next_cursor"], **arguments) if page["next_cursor"] else [])

    def submit(self, test, title="A claim", **more):
        return self.call("submit_finding", **{"title": title, "severity": "high", "evidence": "I saw it.", "angle": "http", "test": test} | more)


@contextlib.contextmanager
def connect(server, **options):
    # Here and not above, since the import takes a second in each process that collects the tests.
    from mcp import Client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Agent(portal, client)


def on_stdio(project, *arguments, **options):
    from mcp import StdioServerParameters

    command = StdioServerParameters(command=str(BINARY), args=["mcp", "--offline", *arguments], cwd=project.folder, env=project.environment())
    return connect(command, **options)


def over_http(server, who="writer", **options):
    from mcp.client.oauth import BearerAuth

    return connect(f"{server.url}/mcp", auth=BearerAuth(server.token(who)), **options)


def processes_in(folder):
    """The command lines of what was started for this project, apart from Reflexion itself."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            line = " ".join(process.cmdline())
            is_ours = Path(process.cwd()) == folder or str(folder) in line
            if line and is_ours and not line.startswith((str(BINARY), "node ")):
                found.append(line)
    return found
