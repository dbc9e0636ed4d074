"""Loopback speech servers that follow the published VOICEVOX and OpenAI definitions, voiced by espeak-ng."""

import contextlib
import io
import json
import shutil
import socket
import subprocess
import threading
import wave
from array import array

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")


def espeak(text):
    """22,050 Hz, with the placeholder sizes of a WAV that is streamed."""
    command = ["espeak-ng", "--stdout", "--stdin", "-s", "300"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


def samples_of(wav):
    return array("h", wav[wav.index(b"data") + 8 :])


def wav_of(samples, rate_hz, channels=1):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((channels, 2, rate_hz, 0, "NONE", ""))
        writer.writeframes(array("h", samples).tobytes())
    return file.getvalue()


def openai_app(heard, key=None, synthesise=espeak):
    async def speech(request):
        given = request.headers.get("authorization")
        if key and given != f"Bearer {key}":
            return JSONResponse({"error": {"message": f"Incorrect API key provided: {given}"}}, 401)
        order = await request.json()
        heard.append(order)
        if not all(isinstance(order.get(name), str) for name in ("model", "input", "voice")):
            return JSONResponse({"error": {"message": "model, input and voice are required"}}, 400)
        if order.get("response_format", "mp3") != "wav":
            return Response(b"ID3", media_type="audio/mpeg")
        wav = synthesise(order["input"])
        return StreamingResponse(
            (wav[at : at + 4099] for at in range(0, len(wav), 4099)), media_type="audio/wav"
        )

    return Starlette(routes=[Route("/v1/audio/speech", speech, methods=["POST"])])


def voicevox_app(heard, synthesise=espeak):
    async def audio_query(request):
        text = request.query_params["text"]
        if int(request.query_params["speaker"]) > 100:
            return JSONResponse({"detail": "no such style"}, 422)
        sound = {
            "consonant": "k",
            "consonant_length": 0.0555,
            "vowel": "o",
            "vowel_length": 0.09,
            "pitch": 5.7,
        }
        phrase = {"moras": [{"text": letter} | sound for letter in text], "accent": 1, "pause_mora": None}
        scales = {"speedScale": 1.0, "pitchScale": 0.0, "intonationScale": 1.0, "volumeScale": 1.0}
        output = {"outputSamplingRate": 24000, "outputStereo": False}
        pauses = {"prePhonemeLength": 0.1, "postPhonemeLength": 0.1}
        return JSONResponse({"accent_phrases": [phrase]} | scales | output | pauses)

    async def synthesis(request):
        if request.headers.get("content-type") != "application/json":
            return JSONResponse({"detail": "the body must be JSON"}, 422)
        query = json.loads(await request.body())
        text = "".join(mora["text"] for mora in query["accent_phrases"][0]["moras"])
        heard.append({"text": text, "speaker": int(request.query_params["speaker"])})
        return Response(
            wav_of(samples_of(synthesise(text)), query["outputSamplingRate"]), media_type="audio/wav"
        )

    return Starlette(
        routes=[Route(f"/{end.__name__}", end, methods=["POST"]) for end in (audio_query, synthesis)]
    )


@contextlib.contextmanager
def serving(app):
    """Yields the URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def answering(*replies):
    """A server that gives each request the next of these raw replies and hangs up; None never answers."""

    def serve():
        for reply in replies:
            with contextlib.suppress(OSError), listener.accept()[0] as connection:
                request = b""
                while not request.endswith(b"}") and (piece := connection.recv(4096)):
                    request += piece
                connection.recv(1) if reply is None else connection.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
