"use strict";

// Clears a canvas, and gives its context in CSS pixels.
function prepare(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height };
}

function paintBox(pen, { x, y, width, height }, colour, label) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, Math.max(width - 1, 0.5), Math.max(height - 1, 0.5));
  if (width < 34 || height < 13) return;
  let text = label.slice(0, width / 4);
  while (text && pen.measureText(text).width > width - 8) text = text.slice(0, -2) + (text.length > 2 ? "…" : "");
  pen.fillStyle = "#161b26";
  pen.fillText(text, x + 4, y + Math.min(height / 2, 8));
}

// The innermost box under the mouse.
function boxAt(boxes, { offsetX, offsetY }) {
  return boxes.findLast(({ x, y, width, height }) =>
    offsetX >= x && offsetX < x + width && offsetY >= y && offsetY < y + height);
}

// Lays out items, largest first, in rows of boxes that are nearly square. It stops at those too small to see,
// so the work depends on the size of the screen and not on the number of symbols.
function* squarify(items, total, { x, y, width, height }) {
  const SMALLEST_AREA = 12;
  const scale = (width * height) / total;
  let start = 0;
  while (start < items.length && items[start].size * scale >= SMALLEST_AREA) {
    const side = Math.min(width, height);
    let [end, area, best] = [start, 0, Infinity];
    for (; end < items.length; end++) {
      const grown = area + items[end].size * scale;
      const squared = (grown / side) ** 2;
      const worst = Math.max((items[start].size * scale) / squared, squared / (items[end].size * scale));
      if (worst > best) break;
      [area, best] = [grown, worst];
    }
    const [thickness, isColumn] = [area / side, width >= height];
    let offset = 0;
    for (const item of items.slice(start, end)) {
      const length = (item.size * scale) / thickness;
      yield isColumn
        ? { item, x, y: y + offset, width: thickness, height: length }
        : { item, x: x + offset, y, width: length, height: thickness };
      offset += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
    start = end;
  }
}

// Draws what is inside a group, and gives the boxes.
function drawTreemap(canvas, group, caption, colourOf) {
  const TITLE = 16;
  const { pen, width, height } = prepare(canvas);
  const boxes = [];
  const fill = (parent, area) => {
    for (const box of squarify(parent.children, parent.size, area)) {
      boxes.push(box);
      paintBox(pen, box, colourOf(box.item), caption(box.item));
      if (box.item.children && box.width > 12 && box.height > TITLE + 10) {
        fill(box.item, { x: box.x + 2, y: box.y + TITLE, width: box.width - 5, height: box.height - TITLE - 3 });
      }
    }
  };
  pen.fillStyle = "#8884";
  pen.fillRect(0, 0, width - 1, height - 1);
  fill(group, { x: 0, y: 0, width, height });
  return boxes;
}
