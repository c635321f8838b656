const MARGIN_PX = { x: 20, y: 60 }; // Room for the controls that float over the plan.
const ZOOM_RANGE = [0.25, 60]; // Of the scale at which all fits.

/** Which part of a floor is on screen. */
export class Camera {
  centre = { x: 0, y: 0 };
  pxPerM = 1;
  fittedPxPerM = 1;
  width = 0;
  height = 0;

  toScreen({ x, y }) {
    return {
      x: this.width / 2 + (x - this.centre.x) * this.pxPerM,
      y: this.height / 2 - (y - this.centre.y) * this.pxPerM,
    };
  }

  toSite({ x, y }) {
    return {
      x: this.centre.x + (x - this.width / 2) / this.pxPerM,
      y: this.centre.y - (y - this.height / 2) / this.pxPerM,
    };
  }

  /** Screen left, top, width and height of some bounds in metres. */
  box({ left, bottom, right, top }) {
    const { x, y } = this.toScreen({ x: left, y: top });
    return [x, y, (right - left) * this.pxPerM, (top - bottom) * this.pxPerM];
  }

  sees({ x, y }) {
    return x >= 0 && y >= 0 && x <= this.width && y <= this.height;
  }

  fit({ left, bottom, right, top }) {
    const room = (sizePx, marginPx) => Math.max(sizePx - 2 * marginPx, sizePx / 2, 1);
    this.centre = { x: (left + right) / 2, y: (bottom + top) / 2 };
    this.pxPerM = this.fittedPxPerM = Math.min(
      room(this.width, MARGIN_PX.x) / (right - left),
      room(this.height, MARGIN_PX.y) / (top - bottom),
    );
  }

  pan(dxPx, dyPx) {
    this.centre = { x: this.centre.x - dxPx / this.pxPerM, y: this.centre.y + dyPx / this.pxPerM };
  }

  /** Whatever is at the screen point `about` stays there. */
  zoom(factor, about = { x: this.width / 2, y: this.height / 2 }) {
    const held = this.toSite(about);
    const [least, most] = ZOOM_RANGE.map((times) => times * this.fittedPxPerM);
    this.pxPerM = Math.min(Math.max(this.pxPerM * factor, least), most);
    const moved = this.toScreen(held);
    this.pan(about.x - moved.x, about.y - moved.y);
  }
}
