// Convex solids on a 2D canvas. x is right, y is down and z is towards the viewer, as in CSS.
// A face is `{ points, normal }`, with its points clockwise when seen from outside.

const CORNER_STEPS = 10;
const LIGHT = { x: -0.35, y: -0.87, z: 0.35 };

const dot = (a, b) => a.x * b.x + a.y * b.y + a.z * b.z;

/** A rounded rectangle at depth `z`, facing the viewer. */
export function plate(width, height, radius, z) {
  const points = [];
  for (const [corner, [right, down]] of [[1, 1], [-1, 1], [-1, -1], [1, -1]].entries()) {
    for (let step = 0; step <= CORNER_STEPS; step++) {
      const angle = ((corner + step / CORNER_STEPS) * Math.PI) / 2;
      const x = right * (width / 2 - radius) + radius * Math.cos(angle);
      points.push({ x, y: down * (height / 2 - radius) + radius * Math.sin(angle), z });
    }
  }
  return { points, normal: { x: 0, y: 0, z: 1 } };
}

/** A plate with depth. */
export function block(width, height, radius, backZ, frontZ) {
  const front = plate(width, height, radius, frontZ);
  const behind = (point) => ({ ...point, z: backZ });
  const walls = front.points.map((a, index) => {
    const b = front.points[(index + 1) % front.points.length];
    const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
    return { points: [b, a, behind(a), behind(b)], normal: { x: (b.y - a.y) / length, y: (a.x - b.x) / length, z: 0 } };
  });
  const back = { points: front.points.map(behind).reverse(), normal: { x: 0, y: 0, z: -1 } };
  return { front, back, walls };
}

export function moved({ points, normal }, matrix) {
  return {
    points: points.map((point) => matrix.transformPoint(point)),
    normal: matrix.transformPoint({ x: normal.x, y: normal.y, z: normal.z, w: 0 }),
  };
}

/** The part of `face` that lies outside the plane of `wall`. */
export function outside(face, wall) {
  const height = (point) => dot(point, wall.normal) - dot(wall.points[0], wall.normal);
  const points = face.points.flatMap((a, index) => {
    const b = face.points[(index + 1) % face.points.length];
    const share = height(a) / (height(a) - height(b));
    const crossing = { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share, z: a.z + (b.z - a.z) * share };
    return [...(height(a) >= 0 ? [a] : []), ...(share > 0 && share < 1 ? [crossing] : [])];
  });
  return { ...face, points };
}

/** Its outline on the canvas, or null if it faces away. */
export function outline(face, camera) {
  const points = face.points.map((point) => camera.transformPoint(point)).map(({ x, y, w }) => [x / w, y / w]);
  const path = new Path2D();
  let area = 0;
  points.forEach(([x, y], index) => {
    const [lastX, lastY] = points.at(index - 1);
    area += lastX * y - x * lastY;
    path.lineTo(x, y);
  });
  path.closePath();
  return area > 0 ? path : null;
}

export function paint(context, camera, faces, [hue, saturation, lightness]) {
  for (const face of faces) {
    const path = outline(face, camera);
    if (!path) continue;
    const lit = lightness * (0.87 + 0.19 * dot(face.normal, LIGHT));
    context.fillStyle = context.strokeStyle = `hsl(${hue} ${saturation}% ${lit}%)`;
    context.fill(path);
    context.stroke(path); // closes the hairlines between faces
  }
}
