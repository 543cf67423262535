// The morning report. Here a topic is its position in `data.ids`, which has the largest first.
const { ids, names, timeline, points } = data;
const BANDS = 18; // with more topics than this, a band is a theme
const FLAGGED_BANDS = 9;
const MARKERS = { new: "star", rising: "triangle", fading: "inverted_triangle" };
const count = (number) => number.toLocaleString("en");
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const flagged = (topic) => Boolean(data.signals[topic]);
const flaggedFirst = range(ids.length).sort((a, b) => flagged(b) - flagged(a));

function shade(colour, grey, share) {
  const channels = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return `rgb(${channels.map((channel) => Math.round(channel + share * (grey - channel)))})`;
}

function colours() {
  const groups = range(GROUPS).map((group) => theme(`g${group}`));
  const shades = [[255, 0], [255, 0.36], [0, 0.2], [255, 0.18], [0, 0.1]];
  return data.groups.map((group, topic) => shade(groups[group], ...shades[data.shades[topic] % shades.length]));
}

function topicLabel(topic) {
  const linked = one("#topics") ? ["a", { href: `#topic-${ids[topic]}` }] : ["span", {}];
  const signal = data.signals[topic];
  const node = element(...linked, element("bdi", {}, names[topic]));
  if (signal) node.prepend(element("span", { className: `badge ${signal}` }, signal));
  node.classList.add(`g${data.groups[topic]}`);
  return node;
}

// The list

function reveal(id) {
  const target = document.getElementById(id);
  if (!target) return;
  if (target.matches("details")) {
    if (target.hidden) search((one("#search").value = ""));
    target.open = true;
    one("summary", target).focus({ preventScroll: true });
  }
  target.scrollIntoView();
}

function search(query) {
  const fold = (text) => text.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase();
  const words = fold(query).split(/\s+/);
  const rows = all("#rows > details");
  for (const row of rows) {
    row.searched ??= fold(all(".id, .what > *, .quotes li", row).map((part) => part.textContent).join(" "));
    row.hidden = !words.every((word) => row.searched.includes(word));
  }
  one("#found").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} topics`;
}

function startList() {
  const rows = all("#rows > details");
  const value = (row, key) =>
    ({ id: ids[rows.indexOf(row)], name: names[rows.indexOf(row)] })[key] ?? Number(row.dataset[key]);
  sortable(all("#topics [data-sort]"), rows, value, (key) => key === "id" || key === "name");
  one("#search").oninput = (event) => search(event.target.value);
  for (const [topic, row] of timeline ? rows.entries() : []) {
    const addChart = () => {
      const box = element("div", { className: "chart", role: "group", ariaLabel: "The topic over time" });
      one(".more > :last-child", row).prepend(element("h3", {}, `Posts by ${timeline.unit}`), box);
      chart(box, () => topicOverTime(box, topic));
    };
    row.addEventListener("toggle", addChart, { once: true });
  }
}

// Time

function periodName(period, withYear) {
  const { unit, starts } = timeline;
  return new Date(starts[period]).toLocaleDateString("en-GB", {
    timeZone: "UTC",
    day: unit === "day" || unit === "week" ? "numeric" : undefined,
    month: unit === "year" ? undefined : "short",
    year: withYear || unit === "month" || unit === "year" ? "numeric" : undefined,
  });
}

function timeFigure(width, top, format, options) {
  const { length } = timeline.starts;
  const plot = figure({ x_range: [-0.35, length - 0.65], y_range: [0, top], ...options });
  const every = Math.ceil((length * 75) / width);
  const ticks = range(length).filter((period) => (length - 1 - period) % every === 0);
  plot.xaxes[0].ticker = new Bokeh.FixedTicker({ ticks });
  plot.xaxes[0].major_label_overrides = new Map(ticks.map((period) => [period, periodName(period)]));
  plot.yaxes[0].formatter = new Bokeh.NumeralTickFormatter({ format });
  plot.yaxes[0].ticker.setv({ desired_num_ticks: 4, min_interval: top > 1 ? 1 : 0 });
  plot.xgrids[0].visible = false;
  return plot;
}

function periodLines(name, posts, period, topic) {
  const signal = timeline.signals.find((found) => found.row === topic && found.period === period)?.signal;
  return [
    name,
    `${timeline.unit === "week" ? "Week of " : ""}${periodName(period, true)}${signal ? `: ${signal}` : ""}`,
    `${count(posts)} of ${count(timeline.totals[period])} posts, ${percent(posts / timeline.totals[period])}`,
  ];
}

function topicOverTime(box, topic) {
  const posts = timeline.posts[topic];
  const periods = range(posts.length).filter((period) => posts[period] !== null && timeline.totals[period]);
  const plot = timeFigure(box.clientWidth - 50, 1.1 * Math.max(...posts, 1), "0,0", { min_border: 8, min_border_right: 20 });
  plot.vbar({ x: periods, top: periods.map((period) => posts[period]), width: 0.7, color: colours()[topic] });
  const marks = periods.map((x) => ({ x, y: posts[x], lines: periodLines(names[topic], posts[x], x, topic) }));
  return { plot, marks, markAt: (x) => marks.find((mark) => mark.x === Math.round(x)) };
}

/** A band's edge is level across each period, and curves to the next one. */
function edge(levels, periods) {
  return periods.flatMap((period, at) => {
    const level = [[period - 0.3, levels[period]], [period + 0.3, levels[period]]];
    const curve = (step) => [
      period + 0.3 + 0.4 * step,
      levels[period] + (levels[period + 1] - levels[period]) * step * step * (3 - 2 * step),
    ];
    return at + 1 < periods.length ? [...level, ...[0.15, 0.3, 0.5, 0.7, 0.85].map(curve)] : level;
  });
}

/** From the bottom: each theme or its topics, the flagged topics, and other posts. */
function chooseBands() {
  const { totals, posts } = timeline, colour = colours();
  const sum = (topics) => totals.map((_, period) => topics.reduce((sum, topic) => sum + posts[topic][period], 0));
  const own = (topic) => ({ topic, name: names[topic], posts: posts[topic], colour: colour[topic], node: topicLabel(topic) });
  const shown = ids.length <= BANDS ? flaggedFirst : flaggedFirst.filter(flagged).slice(0, FLAGGED_BANDS);
  const bands = data.themeNames.flatMap((themeName, place) => {
    const members = range(ids.length).filter((topic) => data.themes[topic] === place);
    const rest = members.filter((topic) => !shown.includes(topic));
    if (!rest.length) return members.filter((topic) => !flagged(topic)).map(own);
    const name = rest.length < members.length ? `${themeName} (the rest)` : themeName;
    const group = `g${data.groups[rest[0]]}`;
    return { name, posts: sum(rest), colour: theme(group), node: element("span", { className: group }, element("bdi", {}, name)) };
  });
  const counted = sum(range(ids.length));
  const others = {
    name: "Other posts", posts: totals.map((total, period) => total - counted[period]),
    colour: theme("line"), node: element("span", { className: "bare" }, "Other posts"),
  };
  return [...bands, ...shown.filter(flagged).map(own), others];
}

/** A band is named at its end, or above its deepest point if it has run out by then. */
function bandLabels(bands, last, top) {
  const others = bands.at(-1);
  const atEnd = ({ node, middle, colour }) => {
    node.style.borderLeft = `3px solid ${colour}`;
    node.style.borderRadius = 0;
    const places = [0, -0.25, 0.25, -0.5, 0.5].map((dy) => [0.5, dy]);
    return { node, x: timeline.totals.length - 0.65, y: middle(last), places };
  };
  const above = ({ node, low, high }) => {
    const depths = high.map((level, period) => level - low[period]);
    const x = depths.indexOf(Math.max(...depths));
    return depths[x] > top / 20 ? { node, x, y: high[x], places: [0, 0.4, -0.4].map((dx) => [dx, -0.55]) } : [];
  };
  const changes = timeline.feedChanges.map((x) => (
    { node: element("span", {}, "Feed change"), x, y: others.high[x], places: [[0, -0.6], [-0.4, -0.6]] }
  ));
  return [...bands]
    .sort((a, b) => flagged(b.topic) - flagged(a.topic) || b.posts[last] - a.posts[last])
    .flatMap((band) => (band.posts[last] && band !== others ? atEnd(band) : above(band)))
    .concat(changes);
}

function topicsOverTime(box) {
  const { totals } = timeline;
  const asShare = one("[data-measure=share]").ariaPressed === "true";
  const periods = range(totals.length).filter((period) => totals[period]);
  const stretches = []; // a period without data breaks the bands
  for (const period of periods) totals[period - 1] ? stretches.at(-1).push(period) : stretches.push([period]);

  const bands = chooseBands();
  let level = totals.map(() => 0);
  for (const band of bands) {
    band.low = level;
    band.high = level = level.map((low, period) => low + band.posts[period] / (asShare ? totals[period] || 1 : 1));
    band.middle = (period) => (band.low[period] + band.high[period]) / 2;
  }

  const margin = box.clientWidth < 600 ? 116 : 240;
  const top = asShare ? 1 : 1.03 * Math.max(...level);
  const plot = timeFigure(box.clientWidth - margin - 50, top, asShare ? "0%" : "0,0", {
    min_border_right: margin, min_border_left: 56, min_border_top: 30,
  });
  for (const band of bands) {
    const outlines = stretches.map((run) => [...edge(band.low, run), ...edge(band.high, run).reverse()]);
    const [xs, ys] = [0, 1].map((axis) => outlines.map((outline) => outline.map((corner) => corner[axis])));
    plot.patches({ xs, ys, fill_color: band.colour, line_color: theme("card"), line_width: 0.6 });
  }
  const bandOf = ({ row }) => bands.find((band) => band.topic === row);
  const signals = timeline.signals.filter(bandOf);
  plot.scatter({
    x: signals.map(({ period }) => period), y: signals.map((found) => bandOf(found).middle(found.period)),
    marker: signals.map(({ signal }) => MARKERS[signal]), size: 13, fill_color: "white", line_color: "#1b1f27",
  });

  const marks = periods.flatMap((x) =>
    bands.filter((band) => band.posts[x]).map((band) => (
      { x, y: band.middle(x), band, lines: periodLines(band.name, band.posts[x], x, band.topic) }
    )),
  );
  const markAt = (x, y) => marks.find((m) => m.x === Math.round(x) && m.band.low[m.x] <= y && y < m.band.high[m.x]);
  return { plot, labels: bandLabels(bands, periods.at(-1), top), marks, markAt };
}

function startTrends(box) {
  const redraw = chart(box, () => topicsOverTime(box));
  for (const button of all("[data-measure]")) {
    button.onclick = () => {
      for (const other of all("[data-measure]")) other.ariaPressed = other === button;
      redraw();
    };
  }
}

// The map

/** The post with most of its topic close by: a mean could fall between two islands. */
function densest(marks) {
  const crowd = (a) => marks.reduce((sum, b) => sum + 1 / (1 + ((a.x - b.x) ** 2 + (a.y - b.y) ** 2) / 20000), 0);
  return marks.slice(0, 100).map((mark) => [crowd(mark), mark]).reduce((a, b) => (b[0] > a[0] ? b : a))[1];
}

function mapOfPosts(box) {
  const { plot, x, y } = plane(box, points), colour = colours();
  const fill_color = points.topic.map((topic) => colour[topic]);
  const size = Math.min(Math.sqrt((box.clientWidth * box.clientHeight) / x.length) / 3.1, 10);
  const few = (values) => values.filter((_, at) => at % 4 === 0); // a glow behind every post is slow
  plot.scatter({ x: few(x), y: few(y), size: 6 * size, fill_color: few(fill_color), fill_alpha: 0.05, line_color: null });
  plot.scatter({ x, y, size, fill_color, fill_alpha: 0.85, line_color: null });
  const marks = points.topic.map((topic, at) => ({ x: x[at], y: y[at], topic, lines: [names[topic], points.text[at]] }));
  const labels = flaggedFirst.slice(0, 300).flatMap((topic) => {
    const own = marks.filter((mark) => mark.topic === topic);
    return own.length ? [{ ...densest(own), node: topicLabel(topic), places: OVER }] : [];
  });
  return { plot, labels, marks, gap: labels.length > 25 ? 22 : 0 };
}

function startMap(box) {
  let plot, pan;
  const redraw = chart(box, () => {
    const drawn = mapOfPosts(box);
    [plot, pan] = [drawn.plot, new Bokeh.PanTool()];
    const wheel = new Bokeh.WheelZoomTool({ modifiers: { ctrl: true } });
    plot.add_tools(pan, wheel);
    // Until someone zooms in, a finger scrolls the page and not the map.
    const hasMouse = matchMedia("(pointer: fine)").matches;
    plot.toolbar.setv({ active_drag: hasMouse ? pan : null, active_scroll: hasMouse ? wheel : null });
    return drawn;
  });
  for (const button of all("[data-zoom]")) {
    const factor = Number(button.dataset.zoom);
    button.onclick = () => {
      if (!factor) return redraw();
      pan.active = true;
      for (const axis of [plot.x_range, plot.y_range]) {
        const [middle, half] = [(axis.start + axis.end) / 2, (factor * (axis.end - axis.start)) / 2];
        axis.setv({ start: middle - half, end: middle + half });
      }
    };
  }
}

if (one("#topics")) startList();
if (one("#trends-chart")) startTrends(one("#trends-chart"));
if (one("#map-chart")) startMap(one("#map-chart"));

// Inside a notebook's frame, a plain "#link" would load the notebook's own address.
document.addEventListener("click", (event) => {
  const target = event.target.closest("a")?.getAttribute("href");
  if (!target) return;
  event.preventDefault();
  if (window === top) location.hash = target;
  reveal(target.slice(1));
});
reveal(location.hash.slice(1));
