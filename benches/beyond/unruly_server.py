"""An MCP server on standard input and output that exceeds the limit its argument names."""

import json
import sys
from typing import Any

NOTE = json.dumps({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": "Hi"}})
FLOODS = {
    "line": (sys.stdout, "a" * 65536),
    "chatter": (sys.stdout, f"{NOTE}\n" * 500),
    "log": (sys.stderr, "a\n" * 9999),
}


def answer(manner: str, request: dict[str, Any]) -> dict[str, Any]:
    if request["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "unruly", "version": "1"}}
        return {"result": about | {"protocolVersion": request["params"]["protocolVersion"]}}
    if request["method"] == "tools/call":
        if manner == "crashes":
            sys.exit(1)
        return {"result": {"content": [{"type": "text", "text": "Done."}]}}
    if request["method"] != "tools/list":
        return {"error": {"code": -32601, "message": "no such method"}}
    while manner in FLOODS:
        stream, text = FLOODS[manner]
        stream.write(text)
    if manner == "pages":
        return {"result": {"tools": [], "nextCursor": str(request["id"])}}
    fields = {f"part{number}": {"$ref": "#"} for number in range(40)}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    tool = {"name": "get", "description": "Gets.", "inputSchema": schema, "annotations": {"readOnlyHint": True}}
    if manner == "crashes":
        return {"result": {"tools": [tool | {"name": f"get{n}", "inputSchema": {"type": "object"}} for n in range(12)]}}
    return {"result": {"tools": [tool]}}


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"]} | answer(sys.argv[1], message)), flush=True)
