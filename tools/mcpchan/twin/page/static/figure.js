// What the robot looks like. The middle of its head is the origin.

import { block, moved, outline, outside, paint, plate } from "./solids.js";

const [SHELL, CASE, GLASS, SERVO, FEET] = [[40, 16, 93], [230, 9, 31], [0, 0, 0], [230, 10, 19], [21, 88, 55]];
const UNLIT = "#000000";
export const GLASS_Z = 110;

const still = new DOMMatrix();
const lying = still.rotate(90, 0, 0); // a block's front becomes its top
const facesOf = ({ front, back, walls }) => [front, back, ...walls];
const allMoved = (faces, matrix) => faces.map((face) => moved(face, matrix));

const shell = block(232, 232, 28, -106, 58);
const casing = block(232, 232, 28, 58, GLASS_Z);
const glass = plate(222, 222, 23, GLASS_Z);
const underside = shell.walls.find((wall) => wall.normal.y > 0.9999);
const top = moved(plate(220, 216, 10, 116), lying);
const neck = allMoved(facesOf(block(108, 108, 54, -172, -60)), lying);
const foot = allMoved(facesOf(block(104, 230, 34, -196, -172)), lying);

/** Returns the head's own frame, and the outlines of its glass and its top where they can be seen. */
export function drawRobot(context, camera, { yawDeg, pitchDeg, leds }) {
  // It faces us, so its right, which is +yaw, is our left.
  const head = still.rotate(0, -yawDeg, 0).rotate(pitchDeg, 0, 0);
  drawFloor(context, camera, leds.find((color) => color !== UNLIT));
  const farFirst = camera.transformPoint({ x: 1 }).w < camera.transformPoint({ x: -1 }).w ? [-60, 60] : [60, -60];
  for (const x of farFirst) paint(context, camera, allMoved(foot, still.translate(x, 0, 14)), FEET);
  paint(context, camera, neck, SERVO);
  paint(context, camera, allMoved([shell.back, ...shell.walls], head), SHELL);
  paint(context, camera, allMoved([casing.front, ...casing.walls], head), CASE);
  paint(context, camera, [moved(glass, head)], GLASS);
  const chin = moved(underside, head);
  if (outline(chin, camera)) paint(context, camera, neck.map((face) => outside(face, chin)), SERVO);
  drawLeds(context, camera, head, leds);
  return { head, glass: outline(moved(glass, head), camera), top: outline(moved(top, head), camera) };
}

function drawFloor(context, camera, glow) {
  const { x, y, w } = camera.transformPoint({ y: 196 });
  const radius = Math.hypot(camera.m11, camera.m31) / w;
  const pools = [[380, glow && `${glow}70`], [230, "#000000e0"]];
  for (const [size, color] of pools.filter(([, color]) => color)) {
    const pool = context.createRadialGradient(0, 0, size / 4, 0, 0, size);
    pool.addColorStop(0, color);
    pool.addColorStop(1, `${color.slice(0, 7)}00`);
    context.save();
    context.transform(radius, 0, 0, radius * 0.45, x / w, y / w);
    context.fillStyle = pool;
    context.fillRect(-size, -size, 2 * size, 2 * size);
    context.restore();
  }
}

/** The first half is the bar on the robot's own left, and the second runs back along its right. */
function drawLeds(context, camera, head, colors) {
  const perSide = Math.ceil(colors.length / 2);
  const pitch = 138 / perSide;
  context.save();
  context.shadowBlur = 14 * devicePixelRatio;
  colors.forEach((color, index) => {
    const side = head.translate(0, 0, -24).rotate(0, index < perSide ? 90 : -90, 0);
    const place = side.translate(((index % perSide) + 0.5) * pitch - 69, -70);
    const path = outline(moved(plate(pitch - 5, 15, 4, 116), place), camera);
    context.fillStyle = color === UNLIT ? "#00000020" : color;
    context.shadowColor = color === UNLIT ? "transparent" : color;
    if (path) context.fill(path);
  });
  context.restore();
}
