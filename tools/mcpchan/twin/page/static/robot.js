// The robot in 3D, made of flat elements that CSS places in space.

import { byId, element } from "./dom.js";
import { request } from "./twin.js";

const stage = byId("stage");
const CORNER_FACETS = 5;
const FULL_SIZE = { width: 480, height: 490 };

function facet(width, height, placement, up, right) {
  const made = element("div", { className: "facet" });
  const transform = `translate(-50%, -50%) ${placement}`;
  Object.assign(made.style, { width: `${width}px`, height: `${height}px`, transform });
  made.style.setProperty("--up", up.toFixed(3));
  made.style.setProperty("--right", right.toFixed(3));
  return made;
}

/** A rounded rectangle with depth. Returns its flat faces. */
function box(parent, material, [width, height, depth], radius, placement) {
  const solid = element("div", { className: material });
  solid.style.transform = placement;
  const wall = (length, x, y, angle, distance) => {
    const outward = `translate(${x}px, ${y}px) rotateZ(${angle}rad) translateY(${-distance}px) rotateX(90deg)`;
    return solid.appendChild(facet(length + 1, depth, outward, Math.cos(angle), Math.sin(angle)));
  };
  const step = Math.PI / 2 / CORNER_FACETS;
  const [top, right, , left] = [0, 1, 2, 3].map((side) => {
    const angle = (side * Math.PI) / 2;
    const x = (side < 2 ? 1 : -1) * (width / 2 - radius);
    const y = (side % 3 ? 1 : -1) * (height / 2 - radius);
    for (let index = 0.5; index < CORNER_FACETS; index++) {
      wall(2 * radius * Math.sin(step / 2), x, y, angle + index * step, radius * Math.cos(step / 2));
    }
    const [along, across] = side % 2 ? [height, width] : [width, height];
    return wall(along - 2 * radius, 0, 0, angle, across / 2);
  });
  const [front] = [0, 180].map((turn) => {
    const end = facet(width, height, `rotateY(${turn}deg) translateZ(${depth / 2}px)`, 0.3, 0);
    end.style.borderRadius = `${radius}px`;
    return solid.appendChild(end);
  });
  top.classList.add("top");
  parent.append(solid);
  return { front, right, left };
}

function assemble() {
  for (const x of [-62, 62]) box(byId("foot"), "feet", [96, 230, 24], 30, `translate3d(${x}px, 184px, 14px) rotateX(90deg)`);
  box(byId("foot"), "feet", [170, 120, 20], 24, "translateY(184px) rotateX(90deg)");
  box(byId("neck"), "servo", [110, 110, 100], 30, "translateY(121px) rotateX(90deg)");
  const shell = box(byId("head"), "shell", [232, 232, 164], 26, "translateZ(-24px)");
  const { front } = box(byId("head"), "case", [232, 232, 52], 26, "translateZ(84px)");
  front.classList.add("glass");
  front.append(element("canvas", { className: "screen" }));
  // The first half of the LEDs is the bar on the robot's own left, which is our right.
  return [shell.right, shell.left].map((side) => side.appendChild(element("div", { className: "leds" })));
}

const [leftBar, rightBar] = assemble();
const screens = stage.querySelectorAll(".screen");
let shownLeds = "";

function light(bar, colors) {
  bar.replaceChildren(...colors.map((color) => {
    const led = element("i", { className: color === "#000000" ? "" : "lit" });
    led.style.setProperty("--led", color);
    return led;
  }));
}

export function showPose({ yaw_deg, pitch_deg, torque }) {
  for (const [axis, degrees] of [["yaw", yaw_deg], ["pitch", pitch_deg]]) {
    stage.style.setProperty(`--${axis}`, `${degrees}deg`);
    byId(axis).textContent = `${Math.round(degrees)}°`;
  }
  byId("torque").textContent = torque ? "driven" : "relaxed";
}

export function showLeds(colors) {
  if (String(colors) === shownLeds) return;
  shownLeds = String(colors);
  light(leftBar, colors.slice(0, colors.length / 2));
  light(rightBar, colors.slice(colors.length / 2));
  light(stage.querySelector("#flat .leds"), colors);
  stage.style.setProperty("--glow", colors.find((color) => color !== "#000000") ?? "transparent");
}

export async function showScreen() {
  const picture = await createImageBitmap(await (await request("screen.png")).blob());
  for (const screen of screens) {
    Object.assign(screen, { width: picture.width, height: picture.height });
    screen.getContext("2d").drawImage(picture, 0, 0);
  }
  picture.close();
}

export function offerInputs(inputs) {
  const [touch, pat] = [inputs.includes("touch"), inputs.includes("head")];
  stage.classList.toggle("can-touch", touch);
  stage.classList.toggle("can-pat", pat);
  byId("pat").hidden = !pat;
  byId("buttons").hidden = !inputs.includes("button");
  byId("hint").textContent = `${touch ? "Click the screen to touch it. " : ""}Drag to look around.`;
}

const send = (input) => request("input", input);

for (const screen of screens) {
  screen.onpointerdown = (event) => {
    event.stopPropagation();
    if (!stage.classList.contains("can-touch")) return;
    const pixel = (offset, shown, real) => Math.max(0, Math.min(real - 1, Math.floor((offset / shown) * real)));
    const x = pixel(event.offsetX, screen.clientWidth, screen.width);
    send({ touch: [x, pixel(event.offsetY, screen.clientHeight, screen.height)] });
  };
}
for (const top of stage.querySelectorAll("#head .top")) {
  top.onpointerdown = (event) => {
    if (!stage.classList.contains("can-pat")) return;
    event.stopPropagation();
    send({ head: "pat" });
  };
}
byId("pat").onclick = () => send({ head: "pat" });
for (const button of byId("buttons").children) button.onclick = () => send({ button: button.textContent });

const camera = byId("camera");
let [orbitDeg, tiltDeg] = [0, -20];
camera.onpointerdown = (event) => camera.setPointerCapture(event.pointerId);
camera.onpointermove = (event) => {
  if (!camera.hasPointerCapture(event.pointerId)) return;
  orbitDeg += event.movementX / 2;
  tiltDeg = Math.max(-70, Math.min(0, tiltDeg - event.movementY / 2));
  stage.style.setProperty("--orbit", `${orbitDeg}deg`);
  stage.style.setProperty("--tilt", `${tiltDeg}deg`);
};

new ResizeObserver(() => {
  const zoom = Math.min(stage.clientWidth / FULL_SIZE.width, stage.clientHeight / FULL_SIZE.height);
  stage.style.setProperty("--zoom", zoom);
}).observe(stage);
