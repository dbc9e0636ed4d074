"""The load that a robot without PSRAM has to fit: six connections, a Japanese scene, a screenshot."""

import base64
import contextlib
import io
import time

from PIL import Image

from support.wire import Wire

SCENE = [
    {"emotion": "happy", "message": "こんにちは、今日は良い天気ですね。", "gesture": "nod", "color": "red"},
    {"yaw": 30, "pitch": 15, "sound": "success", "message": "作業が終わりました。"},
    {"emotion": "neutral", "yaw": 0, "color": "off"},
]


def busy_day(url, token=None, midway=lambda: None):
    """The screenshot is taken, and `midway` called, while the scene plays and all six are open."""
    with contextlib.ExitStack() as stack:
        editor, stream, camera, *idle = [stack.enter_context(Wire(url, token)) for _ in range(6)]
        editor.initialize()
        stream.headers = editor.headers
        assert stream.open_stream().status == 200
        assert len(editor.rpc("tools/list").result["tools"]) >= 14
        for other in idle:
            other.modern = True
            assert other.call("get_status").result["structuredContent"]
        scene = {"name": "perform", "arguments": {"steps": SCENE}, "_meta": {"progressToken": 1}}
        editor.start("tools/call", scene)
        time.sleep(0.5)
        picture = camera.call("get_screenshot").result["content"][0]
        Image.open(io.BytesIO(base64.b64decode(picture["data"]))).load()
        midway()
        played = editor.read()
        assert not played.result.get("isError"), played.text
