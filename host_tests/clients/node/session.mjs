// Usage: node session.mjs sdk1|legacy|auto URL TOKEN NEW_TOOL. Prints what a TypeScript client saw.
const [kind, url, token, newTool] = process.argv.slice(2);

const { Client, StreamableHTTPClientTransport } =
  kind === "sdk1"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      }
    : await import("@modelcontextprotocol/client");

const changed = Promise.withResolvers();
const options = { listChanged: { tools: { onChanged: (error, tools) => changed.resolve(tools), debounceMs: 0 } } };
if (kind === "auto") options.versionNegotiation = { mode: "auto" };
const client = new Client({ name: "test", version: "1" }, options);
const errors = [];
client.onerror = (error) => errors.push(String(error));

let version;
const streaming = Promise.withResolvers();
async function watchedFetch(target, request) {
  version = new Headers(request.headers).get("mcp-protocol-version");
  const response = await fetch(target, request);
  if (response.headers.get("content-type") === "text/event-stream") streaming.resolve();
  return response;
}

const requestInit = { headers: { Authorization: `Bearer ${token}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit, fetch: watchedFetch }));
const tools = (await client.listTools()).tools.map((tool) => tool.name);
const echo = (await client.callTool({ name: "echo", arguments: { text: "こんにちは 🤖" } })).content[0].text;
await streaming.promise;
await client.callTool({ name: "grow", arguments: { name: newTool } });
const added = (await changed.promise).map((tool) => tool.name).filter((name) => !tools.includes(name));
console.log(JSON.stringify({ version, first: tools[0], echo, added, errors }));
await client.close();
