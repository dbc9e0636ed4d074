"""The greeter on Microdot, with no checks at all: what the library is measured against."""

from microdot import Microdot

app = Microdot()


def hello_world(name="World"):
    return f"Hello, {name}!"


TOOLS = {"hello_world": hello_world}


@app.post("/mcp")
async def mcp(request):
    message = request.json
    if message["method"] != "tools/call":
        return {"jsonrpc": "2.0", "id": message["id"], "error": {"code": -32601, "message": "Not found"}}
    params = message["params"]
    text = TOOLS[params["name"]](**params.get("arguments", {}))
    return {"jsonrpc": "2.0", "id": message["id"], "result": {"content": [{"type": "text", "text": text}]}}
