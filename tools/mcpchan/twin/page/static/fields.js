// Form fields from a JSON Schema. Each is `{ node, read }`, and one left empty reads as undefined.

import { element } from "./dom.js";

export function objectField(schema) {
  const required = schema.required ?? [];
  const fields = Object.entries(schema.properties ?? {})
    .sort(([a], [b]) => required.includes(b) - required.includes(a))
    .map(([name, property]) => [name, labelled(name, property, required.includes(name))]);
  return {
    node: element("div", { className: "fields" }, ...fields.map(([, field]) => field.node)),
    read() {
      const given = fields.map(([name, field]) => [name, field.read()]).filter(([, value]) => value !== undefined);
      return given.length ? Object.fromEntries(given) : undefined;
    },
  };
}

function labelled(name, schema, required) {
  const { node, read } = field(schema);
  const group = node.tagName === "DIV";
  const wide = group || node.tagName === "TEXTAREA" || schema.maxLength > 60 || schema.description?.length > 60;
  const title = element(group ? "legend" : "span", { className: required ? "name required" : "name" }, name);
  const help = schema.description && element("small", {}, schema.description);
  const className = wide ? "field wide" : "field";
  if (!group) node.name = name;
  return { node: element(group ? "fieldset" : "label", { className }, title, node, help), read };
}

function field(schema) {
  if (schema.enum) return choiceField(schema.enum, schema);
  if (schema.type === "boolean") return choiceField([true, false], schema);
  if (schema.type === "array") return listField(schema.items ?? {});
  if (schema.type === "object") return schema.properties ? objectField(schema) : jsonField();
  return lineField(schema);
}

function choiceField(values, schema) {
  const unset = element("option", { value: "" }, schema.default == null ? "" : `(${schema.default})`);
  const node = element("select", {}, unset, ...values.map((value) => element("option", {}, String(value))));
  return { node, read: () => values[node.selectedIndex - 1] };
}

// Ranges are shown and not enforced: what the robot says to a wrong value is worth seeing too.
function lineField({ type, minimum, maximum, default: preset }) {
  const numeric = type === "number" || type === "integer";
  const range = minimum === undefined || maximum === undefined ? "" : `${minimum} to ${maximum}`;
  const node = element("input", { type: numeric ? "number" : "text", step: "any", placeholder: preset ?? range });
  return { node, read: () => (node.value === "" ? undefined : numeric ? node.valueAsNumber : node.value) };
}

function jsonField() {
  const node = element("textarea", { placeholder: "JSON" });
  return { node, read: () => (node.value.trim() ? JSON.parse(node.value) : undefined) };
}

function listField(itemSchema) {
  const items = new Set();
  const add = element("button", { type: "button", className: "add" }, "Add");
  const node = element("div", { className: "list" }, add);
  add.onclick = () => {
    const item = field(itemSchema);
    const remove = element("button", { type: "button", ariaLabel: "Remove" }, "×");
    const row = element("div", { className: "item" }, item.node, remove);
    remove.onclick = () => {
      items.delete(item);
      row.remove();
    };
    items.add(item);
    add.before(row);
  };
  add.onclick();
  return {
    node,
    read() {
      const values = [...items].map((item) => item.read()).filter((value) => value !== undefined);
      return values.length ? values : undefined;
    },
  };
}
