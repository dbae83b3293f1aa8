// Draws one card. Every number, word, colour and layout comes from Python.

const NO_CHARTS =
  "The charts could not be loaded. Reload the page. Behind a proxy, check that it passes on plotly.min.js.";
const DASHES = { dash: "6 3", dot: "2 2", dashdot: "6 2 2 2", longdash: "10 3" };
const SHAPES = {
  circle: "M7 5a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "triangle-up": "M11 1l5 8h-10z",
  square: "M7 1h8v8h-8z",
  diamond: "M11 0l5 5-5 5-5-5z",
};

function unpacked(message) {
  return JSON.parse(new TextDecoder().decode(message), (_, value) => {
    if (!value?.typed) return value;
    const bytes = Uint8Array.from(atob(value.base64), (letter) => letter.charCodeAt(0));
    const flat = new { Int8Array, Float32Array }[value.typed](bytes.buffer);
    const [rows, columns] = value.shape;
    return columns ? Array.from({ length: rows }, (_, i) => flat.subarray(i * columns, (i + 1) * columns)) : flat;
  });
}

function legendEntry({ mode, marker, line, fillcolor, opacity, legendHtml }) {
  const [shape, open] = marker.symbol.split("-open");
  let path = `d="M0 5h22" stroke-width="${line.width}" stroke-dasharray="${DASHES[line.dash] ?? ""}"`;
  if (mode === "markers") path = `d="${SHAPES[shape]}" fill="${open === undefined ? line.color : "none"}"`;
  if (fillcolor) path = `d="M1 9L21 1V9z" fill="${line.color}" fill-opacity="0.3" stroke-dasharray="21.5 99"`;
  const key = `<svg width="22" height="10" aria-hidden="true"><path ${path} stroke="${line.color}" opacity="${Math.max(opacity, 0.5)}"/></svg>`;
  return `<span class="entry">${key}${legendHtml}</span>`;
}

// Where the axes lie, and how their values map to pixels.
function plotArea({ width, height, margin, xaxis, yaxis }) {
  const area = { left: margin.l, top: margin.t, width: width - margin.l - margin.r, height: height - margin.t - margin.b };
  const share = ({ type, range: [low, high] }, value) => ((type === "log" ? Math.log10(value) : value) - low) / (high - low);
  area.toPixels = (x, y) => [
    area.left + area.width * clamp(share(xaxis, x), 0, 1),
    area.top + area.height * clamp(1 - share(yaxis, y), 0, 1),
  ];
  area.toShares = (left, top) => [(left - area.left) / area.width, 1 - (top - area.top) / area.height];
  return area;
}

class Card {
  zoom = {};
  heading = element("summary");
  summary = element("p");
  number = element("strong", { className: "number" });
  note = element("p", { className: "note" });
  legend = element("div", { className: "legend" });
  plot = element("div", { className: "plot" });
  hint = element("p", { className: "hint" });
  offers = element("div", { className: "offers" });
  labels = new Labels();

  constructor(Plotly, name, act) {
    Object.assign(this, { Plotly, act });
    this.picture = new Picture(this.plot, (values) => act("choose", values));
    const { canvas, words } = this.picture;
    const top = element("header", {}, element("details", {}, this.heading, this.summary), this.number, this.offers);
    this.frame = element("div", { className: "frame" }, canvas, this.plot, this.labels.root, words, this.hint);
    this.root = element("section", { className: "card" }, top, this.note, this.legend, this.frame);
    this.root.dataset.name = name;
    this.observers = [
      // Drawing at once would change the layout that is being reported.
      new ResizeObserver(([{ contentRect }]) => {
        this.size = { width: contentRect.width, height: contentRect.height };
        requestAnimationFrame(() => this.redraw());
      }),
      // A chart below the fold is drawn when it scrolls into view.
      new IntersectionObserver((entries) => {
        this.visible = entries.at(-1).isIntersecting;
        this.redraw();
      }),
    ];
    for (const observer of this.observers) observer.observe(this.frame);
  }

  show(...what) {
    this.prepare(...what);
    this.redraw();
  }

  // Writes the words, and leaves the chart to `redraw`. `share` is how much of each growing line to draw.
  prepare(card, moment, summary, { config, colors }, share = 1) {
    this.heading.textContent = card.heading;
    this.summary.textContent = this.heading.title = summary ?? "";
    this.number.textContent = moment.number;
    setHtml(this.note, moment.noteHtml);
    this.showOffers(card.offers);
    this.root.classList.toggle("invitation", !card.data);
    if (!card.data) {
      this.figure = this.listening = null;
      return this.Plotly.purge(this.plot);
    }
    const part = (values) => values.slice(0, Math.round(share * values.length));
    const cut = (trace) => (trace.growing ? { ...trace, x: part(trace.x), y: part(trace.y) } : trace);
    const data = [...card.data.map(cut), ...moment.data];
    setHtml(this.legend, data.filter((trace) => trace.legendHtml).map(legendEntry).join(""));
    this.figure = { ...card, data, config, colors, summary, creases: moment.creases };
  }

  showOffers(offers) {
    const signature = JSON.stringify(offers);
    if (signature === this.offered) return;
    this.offered = signature;
    const button = ({ label, action, values }) => element("button", { onclick: () => this.act(action, values) }, label);
    const hadFocus = this.offers.contains(document.activeElement);
    this.offers.replaceChildren(...offers.map(button));
    if (hadFocus) this.offers.firstChild?.focus();
  }

  redraw() {
    const { figure, plot, size } = this;
    if (!figure || !this.visible || !size?.height) return;
    const { data, picks, creases, colors } = figure;
    const { color, fontFamily: family } = getComputedStyle(this.root);
    const layout = { ...structuredClone(figure.layout), ...size, font: { color, family } };
    const isPicture = Boolean(picks || creases);
    if (!isPicture) for (const [axis, range] of Object.entries(this.zoom)) layout[axis].range = [...range];
    this.Plotly.react(plot, data, layout, { ...figure.config, staticPlot: isPicture });
    this.listening ??= this.listen();

    const area = plotArea(plot.layout);
    this.labels.show(data, area, size);
    this.picture.show({ traces: data, picks, creases, colors, area, size });
    this.hint.textContent = this.picture.keyHint;
    plot.setAttribute("role", isPicture ? "application" : "img");
    plot.setAttribute("aria-label", `${figure.title}. ${figure.summary} ${this.picture.keyHint}`);
    if (isPicture) plot.tabIndex = 0;
    else plot.removeAttribute("tabindex");
  }

  // Dragging zooms until a double click, whatever ranges later frames bring.
  listen() {
    this.plot.on("plotly_relayout", (change) => {
      for (const axis of ["xaxis", "yaxis"]) {
        const range = [0, 1].map((end) => change[`${axis}.range[${end}]`]);
        if (range.some((end) => end !== undefined)) {
          this.zoom[axis] = range.map((value, end) => value ?? this.plot.layout[axis].range[end]);
        }
      }
      this.redraw();
    });
    this.plot.on("plotly_doubleclick", () => {
      this.zoom = {};
      this.redraw();
    });
    return true;
  }

  remove() {
    for (const observer of this.observers) observer.disconnect();
    this.figure = null;
    this.Plotly.purge(this.plot);
    this.root.remove();
  }
}
