// The log of tool calls.

import { byId, element } from "./dom.js";
import { json } from "./twin.js";

let rows = new Map(); // by the whole entry, so that a row is made again only when its call moves on

export async function showCalls() {
  const calls = (await json("calls")).reverse();
  const keys = calls.map((call) => JSON.stringify(call));
  if (String(keys) === String([...rows.keys()])) return;
  rows = new Map(keys.map((key, index) => [key, rows.get(key) ?? rowFor(calls[index])]));
  byId("calls").replaceChildren(...rows.values());
}

function rowFor(call) {
  const clock = new Date(call.began_s * 1000).toLocaleTimeString([], { hourCycle: "h23" });
  const took = call.reply === null ? null : `${call.took_ms} ms`;
  const summary = element(
    "summary",
    {},
    element("time", {}, clock, element("br"), took),
    element("code", {}, element("b", {}, call.tool), " ", call.arguments),
    element("span", { className: call.failed ? "reply failed" : "reply" }, call.reply ?? "Running…"),
  );
  return element("li", {}, element("details", {}, summary));
}
