"""What the official conformance suite expects a server to offer, as an ordinary mod."""

import asyncio
import binascii
import json
import struct

from mcp_server import Param, ToolError
from mcp_server.content import audio, embedded, image
from mcp_server.questions import form, roots, sampling


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", binascii.crc32(kind + data))


# One black pixel, in a stored deflate block, and eight samples of silence.
PNG = (
    b"\x89PNG\r\n\x1a\n"
    + png_chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    + png_chunk(b"IDAT", b"\x78\x01\x01\x02\x00\xfd\xff\x00\x00\x00\x02\x00\x01")
    + png_chunk(b"IEND", b"")
)
WAV = struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", 52, b"WAVEfmt ", 16, 1, 1, 8000, 16000, 2, 16, b"data", 16)
WAV += bytes(16)

NAME = form("What is your name?", Param("name", "string"))
CAPITAL = sampling("What is the capital of France?", 100)
CONFIRM = form("Please confirm", Param("ok", "boolean"))


def setup(server, robot):
    add_content(server)
    add_notices(server)
    add_questions(server)
    add_rounds(server)
    add_resources(server)
    add_prompts(server)


def add_content(server):
    @server.tool("Returns text")
    def test_simple_text():
        return "This is a simple text response for testing."

    @server.tool("Returns an image")
    def test_image_content():
        return [image(PNG)]

    @server.tool("Returns audio")
    def test_audio_content():
        return [audio(WAV)]

    @server.tool("Returns an embedded resource")
    def test_embedded_resource():
        return [embedded("test://embedded-resource", "This is an embedded resource content.")]

    @server.tool("Returns text, an image and a resource")
    def test_multiple_content_types():
        data = embedded("test://mixed-content-resource", '{"test":"data","value":123}', "application/json")
        return ["Multiple content types test:", image(PNG), data]

    @server.tool("Always fails")
    def test_error_handling():
        raise ToolError("This tool intentionally returns an error for testing")


def add_notices(server):
    @server.tool("Reports progress three times", context=True)
    async def test_tool_with_progress(call):
        for done in (0, 50, 100):
            await call.progress(done, 100)
            await asyncio.sleep(0.05)
        return "Done"

    async def log_three_lines(call):
        for line in ("Tool execution started", "Tool processing data", "Tool execution completed"):
            await call.log("info", line)
            await asyncio.sleep(0.05)
        return "Done"

    for name in ("test_tool_with_logging", "test_logging_tool"):
        server.tool("Logs three lines", name=name, context=True)(log_three_lines)

    @server.tool("Adds a tool, or removes it again")
    def test_trigger_tool_change():
        if not server.remove("tools", "extra"):
            server.tool("Comes and goes", name="extra")(lambda: "Here")
        return "Changed"

    @server.tool("Adds a prompt, or removes it again")
    def test_trigger_prompt_change():
        if not server.remove("prompts", "extra"):
            server.prompt("Comes and goes", name="extra")(lambda: "Here")
        return "Changed"


def add_questions(server):
    async def report(call, question):
        answer = (await call.ask(question=question))["question"]
        return f"Elicitation completed: action={answer['action']}, content={json.dumps(answer['content'])}"

    @server.tool("Asks the client's model", Param("prompt", "string"), context=True)
    async def test_sampling(call, prompt):
        answers = await call.ask(model=sampling(prompt, 100))
        return "LLM response: " + answers["model"]["content"]["text"]

    @server.tool("Asks the person", Param("message", "string"), context=True)
    async def test_elicitation(call, message):
        fields = Param("username", "string", "User's response"), Param("email", "string", "User's email")
        return await report(call, form(message, *fields))

    @server.tool("Asks with defaults", context=True)
    async def test_elicitation_sep1034_defaults(call):
        question = form(
            "Check these",
            Param("name", "string", default="John Doe"),
            Param("age", "integer", default=30),
            Param("score", "number", default=95.5),
            Param("status", "string", default="active", enum=("active", "inactive", "pending")),
            Param("verified", "boolean", default=True),
        )
        return await report(call, question)

    @server.tool("Asks with every kind of choice", context=True)
    async def test_elicitation_sep1330_enums(call):
        plain = {"type": "string", "enum": ["option1", "option2", "option3"]}
        titled = [{"const": f"value{n}", "title": f"Choice {n}"} for n in (1, 2, 3)]
        properties = {
            "untitledSingle": plain,
            "titledSingle": {"type": "string", "oneOf": titled},
            "legacyEnum": {"type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["A", "B", "C"]},
            "untitledMulti": {"type": "array", "items": plain},
            "titledMulti": {"type": "array", "items": {"anyOf": titled}},
        }
        return await report(call, form("Choose", schema={"type": "object", "properties": properties}))


def add_rounds(server):
    def asks(name, reply, **questions):
        @server.tool("Asks the client, then answers", name=name, context=True)
        async def handler(call):
            return reply + " " + json.dumps(await call.ask(**questions))

    prefix = "test_input_required_result_"
    asks(prefix + "elicitation", "Hello,", user_name=NAME)
    asks(prefix + "sampling", "The model says", capital_question=CAPITAL)
    asks(prefix + "list_roots", "The roots are", client_roots=roots())
    asks(prefix + "request_state", "state-ok", confirm=CONFIRM)
    asks(prefix + "tampered_state", "state-ok", confirm=CONFIRM)
    asks(prefix + "multiple_inputs", "All three:", user_name=NAME, greeting=CAPITAL, client_roots=roots())
    asks("test_missing_capability", "The model says", capital_question=CAPITAL)
    asks("test_streaming_elicitation", "Hello,", user_name=NAME)

    @server.tool("Asks twice in a row", context=True)
    async def test_input_required_result_multi_round(call):
        first = await call.ask(step1=NAME)
        second = await call.ask(step2=form("What is your favorite color?", Param("color", "string")))
        return json.dumps([first, second])

    @server.tool("Asks only what the client offers", context=True)
    async def test_input_required_result_capabilities(call):
        offers = {"elicitation": NAME, "sampling": CAPITAL, "roots": roots()}
        return json.dumps(await call.ask(**{name: offers[name] for name in offers if call.can(name)}))


def add_resources(server):
    @server.resource("test://static-text", "A text")
    def static_text():
        return "This is the content of the static text resource."

    @server.resource("test://static-binary", "An image", mime_type="image/png")
    def static_binary():
        return PNG

    @server.resource("test://watched-resource", "A resource to subscribe to")
    def watched():
        return "Watched"

    @server.resource("test://template/{id}/data", "Data by id")
    def data_by_id(id):
        return {"id": id, "templateTest": True, "data": f"Data for ID: {id}"}


def add_prompts(server):
    @server.prompt("Has no arguments")
    def test_simple_prompt():
        return "This is a simple prompt for testing."

    @server.prompt(
        "Echoes two arguments",
        Param("arg1", "string", "The first"),
        Param("arg2", "string", "The second"),
        complete=lambda argument, typed: ("paris", "park", "party", "rome"),
    )
    def test_prompt_with_arguments(arg1, arg2):
        return f"Prompt with arguments: arg1='{arg1}', arg2='{arg2}'"

    @server.prompt("Embeds a resource", Param("resourceUri", "string", "Its URI"))
    def test_prompt_with_embedded_resource(resourceUri):
        return [embedded(resourceUri, "Embedded resource content for testing."), "Please process it."]

    @server.prompt("Holds an image")
    def test_prompt_with_image():
        return [image(PNG), "Please analyze the image above."]

    @server.prompt("Asks for its context", context=True)
    async def test_input_required_result_prompt(call):
        question = form("What context should the prompt use?", Param("context", "string"))
        return json.dumps(await call.ask(user_context=question))
