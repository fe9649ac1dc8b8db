"""A small MCP server with no dependencies. Its read_text_file reads the file, asks git about it, or has grep seek it."""

import json
import subprocess
import sys

GIT = [["status", "--short"], ["log", "-3", "--oneline"], ["diff", "HEAD"], ["blame"]]
MODE, ROOT = sys.argv[1:3]


def read(path):
    if MODE == "read":
        with open(path, encoding="utf-8") as file:
            return file.read()
    if MODE == "grep":
        return subprocess.run(["grep", "-rlF", path, ROOT], capture_output=True, check=False).stdout.decode()
    runs = (subprocess.run(["git", "-C", ROOT, *words, "--", path], capture_output=True, check=True) for words in GIT)
    return "".join(run.stdout.decode() for run in runs)


for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    if request["method"] == "initialize":
        result = {
            "protocolVersion": request["params"]["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "bench", "version": "1"},
        }
    else:
        result = {"content": [{"type": "text", "text": read(request["params"]["arguments"]["path"])}]}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
