// A form for each of the robot's tools.

import { byId, element, showChoices } from "./dom.js";
import { objectField } from "./fields.js";
import { json } from "./twin.js";

let chosen = "move_head";
let forms = new Map(); // by the tool's whole definition, so that what was typed outlives a refresh

export async function showTools() {
  const tools = await json("tools");
  const keys = tools.map((tool) => JSON.stringify(tool));
  if (String(keys) === String([...forms.keys()])) return;
  forms = new Map(keys.map((key, index) => [key, forms.get(key) ?? formFor(tools[index])]));
  byId("tool-forms").replaceChildren(...forms.values());
  showChoices(byId("tool-names"), tools.map((tool) => tool.name), chosen, (name) => {
    chosen = name;
    for (const form of forms.values()) form.hidden = form.getAttribute("aria-label") !== name;
  });
}

function formFor({ name, description, inputSchema }) {
  const fields = objectField(inputSchema);
  const output = element("output");
  const run = element("button", { className: "run" }, "Run");
  const title = element("div", { className: "title" }, element("h3", {}, name), run);
  const form = element("form", { ariaLabel: name }, title, element("p", {}, description), fields.node, output);
  form.onsubmit = async (event) => {
    event.preventDefault();
    form.ariaBusy = "true";
    output.replaceChildren();
    let result;
    try {
      result = await json("call", { name, arguments: fields.read() ?? {} });
    } catch (error) {
      result = { isError: true, content: [{ type: "text", text: error.message }] };
    }
    form.ariaBusy = "false";
    output.classList.toggle("failed", Boolean(result.isError));
    output.replaceChildren(...(result.content.length ? result.content.map(shown) : ["Done."]));
    output.scrollIntoView({ block: "nearest" });
  };
  return form;
}

function shown(block) {
  const src = `data:${block.mimeType};base64,${block.data}`;
  if (block.type === "image") return element("img", { src, alt: "The image that the tool returned" });
  if (block.type === "audio") return element("audio", { src, controls: true });
  return element("pre", {}, block.text ?? JSON.stringify(block, null, 2));
}
