// What every page's charts share. Bokeh draws marks and axes. Labels and tips are elements of the
// page that are filled through textContent, so no post or name is ever read as HTML or TeX.
"use strict";
document.documentElement.classList.add("live");

const GROUPS = 30; // the colours --g0 to --g29
const data = JSON.parse(document.getElementById("data").textContent);
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const range = (length) => [...Array(length).keys()];
const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function padded(values, margin) {
  const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const room = (high - low || Math.abs(high) || 1) * margin;
  return [low - room, high + room];
}

/** Make buttons sort rows by `value(row, key)`; rows without a value go last. */
function sortable(buttons, rows, value, ascending) {
  for (const button of buttons) {
    button.onclick = () => {
      const { sort: key, order } = button.dataset;
      const up = order ? order === "down" : ascending(key);
      for (const other of buttons) {
        delete other.dataset.order;
        other.ariaPressed = other === button;
      }
      button.dataset.order = up ? "up" : "down";
      const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b) : a - b) * (up ? 1 : -1);
      const keyed = rows.map((row) => [value(row, key), row]);
      keyed.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || compare(a, b));
      rows[0].parentNode.append(...keyed.map(([, row]) => row));
    };
  }
}

const tip = document.body.appendChild(element("div", { className: "tip", role: "status", hidden: true }));
addEventListener("scroll", () => (tip.hidden = true));

function showTip(lines, x, y) {
  tip.hidden = !lines;
  if (!lines) return;
  tip.replaceChildren(...lines.map((line) => element("p", { dir: "auto" }, line)));
  tip.style.left = tip.style.top = 0;
  const { width, height } = tip.getBoundingClientRect();
  tip.style.left = `${Math.max(Math.min(x + 14, innerWidth - width - 20), 4)}px`;
  tip.style.top = `${Math.max(y + height + 24 > innerHeight ? y - height - 14 : y + 14, 4)}px`;
}

function figure(options) {
  const plot = Bokeh.Plotting.figure({
    sizing_mode: "stretch_both", tools: [], toolbar_location: null, min_border: 14,
    background_fill_color: null, border_fill_color: null, outline_line_color: null, ...options,
  });
  const text_font = getComputedStyle(document.body).fontFamily;
  for (const axis of plot.axes) {
    axis.setv({
      axis_line_color: null, major_tick_line_color: null, minor_tick_line_color: null,
      major_label_text_color: theme("quiet"), major_label_text_font: text_font, major_label_text_font_size: "12px",
      axis_label_text_color: theme("quiet"), axis_label_text_font: text_font, axis_label_text_font_style: "normal",
    });
  }
  for (const grid of plot.grids) grid.grid_line_color = theme("line");
  return plot;
}

/** A figure without axes around a map's points, which are turned upright in a tall box. */
function plane(box, points) {
  const [x, y] = box.clientHeight > box.clientWidth ? [points.y, points.x] : [points.x, points.y];
  const [across, up] = [padded(x, 0.05), padded(y, 0.05)];
  const scale = Math.max((across[1] - across[0]) / box.clientWidth, (up[1] - up[0]) / box.clientHeight);
  const around = ([low, high], pixels) => [-1, 1].map((side) => (low + high + side * scale * pixels) / 2);
  const plot = figure({
    x_axis_type: null, y_axis_type: null, min_border: 0,
    x_range: around(across, box.clientWidth), y_range: around(up, box.clientHeight),
  });
  return { plot, x, y };
}

/** Where a label's centre may go, in its own widths and heights from its anchor; best first. */
const OVER = [[0, 0], [0, -1], [0, 1], [-0.5, -1], [0.5, 1], [0, -2], [0, 2]];
const BESIDE = [[0.56, 0], [-0.56, 0], [0, -0.85], [0, 0.85], [0.45, -0.75], [0.45, 0.75], [-0.45, -0.75], [-0.45, 0.75]];

/**
 * Keep the chart in `box` drawn for its width and the colour scheme. `build()` returns:
 *   plot    a Bokeh figure
 *   labels  {node, x, y, places}, most important first; one that finds no free place is hidden
 *   gap     optionally, the pixels to keep between labels
 *   marks   {x, y, lines}: where the pointer or the arrow keys bring up a tip
 *   solid   optionally, {x, y} that no label may cover
 *   markAt  optionally, the mark at a point, where that is not the nearest one
 */
function chart(box, build) {
  let drawn, view, width, queue = Promise.resolve(), position = -1;
  const ring = element("i", { className: "ring", hidden: true });
  const screen = ({ x, y }) => [view.frame.x_scale.compute(x), view.frame.y_scale.compute(y)];

  async function draw() {
    const [holder, layer] = ["plot", "labels"].map((className) => element("div", { className }));
    view?.remove();
    view = undefined;
    box.replaceChildren(holder, layer, ring);
    drawn = { labels: [], solid: [], gap: 0, ...build() };
    layer.append(...drawn.labels.map((label) => label.node));
    for (const label of drawn.labels) label.size = [label.node.offsetWidth, label.node.offsetHeight];
    view = await Bokeh.Plotting.show(drawn.plot, holder);
    view.repainted.connect(placeLabels);
    placeLabels();
    box.ariaBusy = null;
  }

  function placeLabels() {
    ring.hidden = true;
    const taken = drawn.solid.map((mark) => ({ centre: screen(mark), size: [2, 6] }));
    const room = [box.clientWidth, box.clientHeight];
    for (const { node, size, places, ...anchor } of drawn.labels) {
      const at = screen(anchor);
      const inside = (centre) => centre.every((c, axis) => c >= size[axis] / 2 && c <= room[axis] - size[axis] / 2);
      const clear = (centre) => (other) =>
        centre.some((c, axis) => Math.abs(c - other.centre[axis]) >= (size[axis] + other.size[axis]) / 2 + drawn.gap);
      const centre = places
        .map((place) => at.map((c, axis) => c + place[axis] * size[axis]))
        .find((centre) => inside(centre) && taken.every(clear(centre)));
      node.style.visibility = centre ? "visible" : "hidden";
      if (!centre) continue;
      taken.push({ centre, size });
      node.style.translate = centre.map((c, axis) => `${Math.round(c - size[axis] / 2)}px`).join(" ");
    }
  }

  function nearest(x, y) {
    let best, reach = 22;
    for (const mark of drawn.marks) {
      const [left, top] = screen(mark), distance = Math.hypot(left - x, top - y);
      if (distance < reach) [best, reach] = [mark, distance];
    }
    return best;
  }

  function select(mark, x, y) {
    ring.hidden = !mark;
    if (mark) ring.style.translate = screen(mark).map((c) => `${c}px`).join(" ");
    showTip(mark?.lines, x, y);
  }

  function point(event) {
    if (!view) return;
    const { left, top } = box.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top];
    const { x_scale, y_scale } = view.frame;
    const mark = drawn.markAt ? drawn.markAt(x_scale.invert(x), y_scale.invert(y)) : nearest(x, y);
    select(event.target.closest("a") ? null : mark, event.clientX, event.clientY);
  }

  box.onpointermove = box.onclick = point;
  box.onmouseleave = box.onblur = () => select(null);
  box.tabIndex = 0;
  box.ariaDescription = "The left and right arrow keys read its points.";
  box.onkeydown = ({ key }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!step || !view || !drawn.marks.length) return select(null);
    position = Math.max(position + step, 0) % drawn.marks.length;
    const [mark, { left, top }] = [drawn.marks[position], box.getBoundingClientRect()];
    select(mark, left + screen(mark)[0], top + screen(mark)[1]);
  };

  const redraw = () => (queue = queue.then(draw));
  box.ariaBusy = true;
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  new ResizeObserver(() => {
    if (box.clientWidth && box.clientWidth !== width) redraw();
    width = box.clientWidth || width;
  }).observe(box);
  return redraw;
}
