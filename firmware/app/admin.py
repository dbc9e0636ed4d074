"""The route that changes the robot. It takes the update key, which never crosses the network.

A request carries `Authorization: Signed NONCE BODY_SHA256 HMAC`. The HMAC covers the lines nonce, method,
path and the body's hash. A nonce comes from GET /admin/nonce and is good for one request.
"""

import binascii
import hashlib
import json
import os

from micropython import const

from ondemand import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from app.system import System

_UPLOAD = const("/mcpchan/upload")
_LAST_ASCII = const(127)


async def handle(system: "System", http: "Any") -> None:
    status, answer = await _answer(system, http)
    await http.reply(status, json.dumps(answer if status == 200 else {"error": answer}))


async def _answer(system: "System", http: "Any") -> "tuple[int, Any]":
    if system.nonce is None:
        return 409, "busy with another admin request: try again"
    nonce = system.nonce = system.nonce or binascii.hexlify(os.urandom(16)).decode()
    if http.path == b"/admin/nonce":
        return 200, {"nonce": nonce}

    words = (http.authorization or b"").split(b" ")
    if len(words) != 4 or words[0] != b"Signed":
        return 401, "this route takes requests signed with the update key. The bearer token is not enough"
    if words[1] != nonce.encode():
        return 409, "that nonce is used up: fetch another"
    with borrow("app.store") as store:
        key = store.load()["update_key"].encode()
    with borrow("mcp_server.signing") as signing:
        signature = signing.hmac_sha256(key, b"\n".join((words[1], http.method, http.path, words[2])))
        if not signing.same(binascii.hexlify(signature), words[3]):
            return 401, "wrong update key"
        pad_key = signing.hmac_sha256(key, b"pad " + words[1])
    del store, signing

    system.nonce = None
    try:
        if binascii.hexlify(await _receive(http)) != words[2]:
            return 400, "the body is not the one that was signed"
        if b".." in http.path or max(http.path) > _LAST_ASCII:
            raise ValueError("bad name")
        action, _, name = http.path[len("/admin/") :].decode().partition("/")
        if action in ("release", "file", "keep"):
            with borrow("app.updates") as updates:
                return 200, await updates.act(system, action, name)
        if action in ("source", "mod", "remove"):
            with borrow("app.mod_installer") as mod_installer:
                return 200, mod_installer.act(system, action, name)
        with borrow("app.service") as service:
            return 200, await service.act(system, action, pad_key)
    except MemoryError:
        return 503, "the robot is short of memory: try again when it is idle, or remove a mod first"
    except Exception as error:
        with borrow("app.log") as log:
            full = isinstance(error, OSError) and error.errno == 28
            text = "the robot's flash is full" if full else str(error) or repr(error)
            return 422, log.describe(system, text)
    finally:
        system.nonce = ""
        try:
            os.remove(_UPLOAD)
        except OSError:
            pass  # there was no body, or it has been put in its place


async def _receive(http: "Any") -> bytes:
    """Streams the body to flash, and returns its hash."""
    digest = hashlib.sha256()
    if http.length or http.path.startswith(b"/admin/file/"):
        with open(_UPLOAD, "wb") as file:
            while chunk := await http.read():
                digest.update(chunk)
                file.write(chunk)
    return digest.digest()
