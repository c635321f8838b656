import { boundsOf, corners } from "./geometry.js";

const COLOURS = ["accent", "ink", "muted", "surface", "line", "good", "warning"];
const NARROW_PX = 500;

/** Draws on a canvas, taking places in metres and sizes in screen pixels. */
export class Pen {
  constructor(canvas, camera) {
    this.canvas = canvas;
    this.camera = camera;
    this.context = canvas.getContext("2d");
  }

  /** Takes up the camera's size and the theme's colours. */
  prepare() {
    const { canvas, camera, context } = this;
    canvas.width = camera.width * devicePixelRatio;
    canvas.height = camera.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.lineJoin = context.lineCap = "round";
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.font = `550 ${camera.width < NARROW_PX ? 10.5 : 12}px ${getComputedStyle(canvas).fontFamily}`;
    this.colours = {};
    for (const name of COLOURS) {
      canvas.style.color = `var(--${name})`; // Only a computed style resolves light-dark().
      this.colours[name] = getComputedStyle(canvas).color;
    }
  }

  clear() {
    this.context.clearRect(0, 0, this.camera.width, this.camera.height);
  }

  /** Fills and strokes the current path. Colours are the theme's, by name. */
  finish({ fill, fillAlpha = 1, stroke, strokeAlpha = 1, width = 1.5, dashes = [] }) {
    const { context, colours } = this;
    if (fill) {
      context.globalAlpha = fillAlpha;
      context.fillStyle = colours[fill];
      context.fill();
    }
    if (stroke) {
      context.globalAlpha = strokeAlpha;
      context.strokeStyle = colours[stroke];
      context.lineWidth = width;
      context.setLineDash(dashes);
      context.stroke();
      context.setLineDash([]);
    }
    context.globalAlpha = 1;
  }

  line(points, style) {
    this.context.beginPath();
    for (const { x, y } of points.map((point) => this.camera.toScreen(point)))
      this.context.lineTo(x, y);
    if (style.fill) this.context.closePath();
    this.finish(style);
  }

  /** Many discs as one shape, so that where they overlap is no darker. */
  discs(points, radiusPx, style) {
    this.context.beginPath();
    for (const { x, y } of points.map((point) => this.camera.toScreen(point))) {
      this.context.moveTo(x + radiusPx, y);
      this.context.arc(x, y, radiusPx, 0, 2 * Math.PI);
    }
    this.finish(style);
  }

  disc(point, radiusPx, style) {
    this.discs([point], radiusPx, style);
  }

  marker(point, colour = "accent", radiusPx = 6) {
    this.disc(point, radiusPx, { fill: colour, stroke: "surface", width: 2 });
  }

  /** Text with a halo that lifts it off the drawing. */
  text(point, text, colour = "ink", downPx = 0) {
    const { context, colours } = this;
    const { x, y } = this.camera.toScreen(point);
    context.lineWidth = 3;
    context.strokeStyle = colours.surface;
    context.globalAlpha = 0.6;
    context.strokeText(text, x, y + downPx);
    context.globalAlpha = 1;
    context.fillStyle = colours[colour];
    context.fillText(text, x, y + downPx);
  }

  /** Rooms, with their names where those fit. */
  zones(zones, { fillAlpha = 0, textColour = "muted" } = {}) {
    for (const zone of zones) {
      const points = corners(zone);
      this.line(points, {
        fill: "accent",
        fillAlpha,
        stroke: "accent",
        strokeAlpha: 0.3,
        width: 1,
      });
      const bounds = boundsOf(points);
      const [, , widthPx, heightPx] = this.camera.box(bounds);
      if (this.context.measureText(zone.name).width + 6 > widthPx || heightPx < 16) continue;
      const isBox = points.length === 4; // Its name can go along the top, out of the devices' way.
      const middle = { x: (bounds.left + bounds.right) / 2, y: (bounds.bottom + bounds.top) / 2 };
      this.text(middle, zone.name, textColour, isBox ? Math.min(0, 16 - heightPx / 2) : 0);
    }
  }

  /** Lines a round number of metres apart, for a floor without a drawing. */
  grid(stepM) {
    const { camera } = this;
    const seen = boundsOf([
      camera.toSite({ x: 0, y: 0 }),
      camera.toSite({ x: camera.width, y: camera.height }),
    ]);
    const style = { stroke: "line", width: 1 };
    for (let x = Math.ceil(seen.left / stepM) * stepM; x < seen.right; x += stepM) {
      this.line(
        [
          { x, y: seen.bottom },
          { x, y: seen.top },
        ],
        style,
      );
    }
    for (let y = Math.ceil(seen.bottom / stepM) * stepM; y < seen.top; y += stepM) {
      this.line(
        [
          { x: seen.left, y },
          { x: seen.right, y },
        ],
        style,
      );
    }
  }
}
