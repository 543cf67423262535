// The page of a comparison. `board` has the best variant first.
const { board, scores, words } = data;
const MARKERS = { scratch: "triangle", frozen: "square", finetune: "circle", none: "diamond" };
const models = [...new Set(board.map((row) => row.model))];
const labelOf = (metric) => data.labels[scores.indexOf(metric)];
const nameOf = (row) => (row.embeddings === "none" ? row.model : `${row.model} ${row.embeddings}`);

function tradeOff(across, up, isTime) {
  const rows = board.filter((row) => Number.isFinite(row[across]) && Number.isFinite(row[up]));
  const marks = rows.map((row) => ({
    row, x: isTime ? Math.max(row[across], 0.01) : row[across], y: row[up], group: models.indexOf(row.model) % GROUPS,
    lines: [nameOf(row), ...[up, across].map((metric) => `${labelOf(metric)}: ${row[metric].toFixed(3)}`)],
  }));
  const spread = ({ row }) => row[`${up}_std`] ?? 0;
  const [x, y] = [marks.map((mark) => mark.x), marks.map((mark) => mark.y)];
  const [y0, y1] = [-1, 1].map((side) => marks.map((mark) => mark.y + side * spread(mark)));
  const plot = figure({
    x_axis_label: labelOf(across), y_axis_label: labelOf(up), x_axis_type: isTime ? "log" : "linear",
    x_range: isTime ? [Math.min(...x, 1e6) / 1.8, Math.max(...x, 0.01) * 1.8] : padded(x, 0.12),
    y_range: padded([...y0, ...y1], 0.1),
  });
  if (isTime) {
    const ticks = [0.01, 0.1, 1, 10, 100, 1e3, 1e4].flatMap((decade) => [decade, 2 * decade, 5 * decade]);
    plot.xaxes[0].setv({ ticker: new Bokeh.FixedTicker({ ticks }), formatter: new Bokeh.NumeralTickFormatter({ format: "0,0.[00]" }) });
    const front = marks.filter((a) => !marks.some((b) => b.x <= a.x && b.y > a.y)).sort((a, b) => a.x - b.x);
    plot.line({ x: front.map((m) => m.x), y: front.map((m) => m.y), line_color: theme("rest"), line_dash: "dashed", line_width: 1.5 });
  }
  const color = marks.map((mark) => theme(`g${mark.group}`));
  plot.segment({ x0: x, x1: x, y0, y1, line_color: color, line_alpha: 0.5, line_width: 2 });
  plot.scatter({ x, y, size: 12, marker: rows.map((row) => MARKERS[row.embeddings]), fill_color: color, line_color: theme("card") });
  const labels = marks.map((mark) => (
    { ...mark, node: element("span", { className: `g${mark.group} bare` }, nameOf(mark.row)), places: BESIDE }
  ));
  return { plot, labels, marks, solid: marks };
}

function mapOfWords(box) {
  const topics = words.topics[one("#variant").selectedIndex];
  const chosen = topics[one("#topic").selectedIndex] ?? [];
  const { plot, x, y } = plane(box, words);
  const dots = (shown, style) =>
    plot.scatter({ x: shown.map((word) => x[word]), y: shown.map((word) => y[word]), line_color: null, ...style });
  dots(range(x.length), { size: 4, fill_color: theme("rest"), fill_alpha: 0.6 });
  dots(topics.flat(), { size: 5, fill_color: theme("g0"), fill_alpha: 0.4 });
  dots(chosen, { size: 12, fill_color: theme("g1"), line_color: theme("card") });
  const marks = words.text.map((text, word) => ({ x: x[word], y: y[word], lines: [text] }));
  const label = (className, places) => (word) => (
    { ...marks[word], node: element("span", { className, dir: "auto" }, words.text[word]), places }
  );
  const further = [1.8, 2.8].flatMap((reach) => BESIDE.map(([dx, dy]) => [dx * Math.sqrt(reach), dy * reach]));
  const landmarks = [...new Set(topics.flatMap((topic) => topic.slice(0, 1)))].filter((word) => !chosen.includes(word));
  const labels = [...chosen.map(label("g1 bare", [...BESIDE, ...further])), ...landmarks.map(label("bare faint", BESIDE))];
  const solid = chosen.map((word) => marks[word]);
  return { plot, labels, solid, marks: [...solid, ...marks] };
}

function startWords(box) {
  const listTopics = () => {
    const name = (topic, number) => `${number}. ${topic.slice(0, 3).map((word) => words.text[word]).join(", ")}`;
    one("#topic").replaceChildren(...words.topics[one("#variant").selectedIndex].map((...topic) => new Option(name(...topic))));
  };
  listTopics();
  one("#variant").addEventListener("change", listTopics);
  one(".choices").onchange = chart(box, () => mapOfWords(box));
}

sortable(
  all("#leaderboard [data-sort]"),
  all("#leaderboard tbody tr"),
  (row, key) => (key === "name" ? row.cells[0].textContent : Number(row.cells[scores.indexOf(key) + 2].dataset.value)),
  (key) => key === "name" || data.lowerIsBetter.includes(key),
);
chart(one("#time-chart"), () => tradeOff("fit_seconds", data.quality, true));
chart(one("#diversity-chart"), () => tradeOff("diversity", "npmi", false));
if (words) startWords(one("#words-chart"));
