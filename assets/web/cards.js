// Draws one chart. Every number, colour and layout comes from Python.

const DASHES = { dash: "6 3", dot: "2 2", dashdot: "6 2 2 2", longdash: "10 3" };
const SHAPES = {
  circle: "M7 5a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "triangle-up": "M11 1l5 8h-10z",
  square: "M7 1h8v8h-8z",
  diamond: "M11 0l5 5-5 5-5-5z",
};

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function legendEntry({ mode, marker, line, opacity, label, name }) {
  const [shape, open] = marker.symbol.split("-open");
  const path =
    mode === "markers"
      ? `d="${SHAPES[shape]}" fill="${open === undefined ? line.color : "none"}"`
      : `d="M0 5h22" stroke-width="${line.width}" stroke-dasharray="${DASHES[line.dash] ?? ""}"`;
  const innerHTML = `<svg width="22" height="10"><path ${path} stroke="${line.color}" opacity="${opacity}"/></svg>`;
  return element("span", { innerHTML }, label ?? name);
}

class Card {
  zoom = {};

  constructor(Plotly, name) {
    this.Plotly = Plotly;
    this.title = element("summary");
    this.summary = element("p");
    this.legend = element("div", { className: "legend" });
    this.plot = element("div", { className: "plot" });
    const heading = element("details", {}, this.title, this.summary);
    this.root = element("div", { className: "card" }, heading, this.legend, this.plot);
    this.root.dataset.name = name;
    new ResizeObserver(([{ contentRect }]) => {
      this.size = { width: contentRect.width, height: contentRect.height };
      this.redraw();
    }).observe(this.plot);
    // A chart below the fold is drawn when it scrolls into view.
    new IntersectionObserver((entries) => {
      this.visible = entries.at(-1).isIntersecting;
      this.redraw();
    }).observe(this.plot);
  }

  show(chart, summary, frame, extra, config, font) {
    const cut = (trace) =>
      trace.growing ? { ...trace, x: trace.x.slice(0, frame + 1), y: trace.y.slice(0, frame + 1) } : trace;
    const data = [...chart.data.map(cut), ...extra];
    const entries = data.filter((trace) => trace.showlegend);
    const signature = JSON.stringify(entries.map((trace) => [trace.name, trace.line]));
    if (signature !== this.signature) this.legend.replaceChildren(...entries.map(legendEntry));
    this.signature = signature;
    this.title.textContent = chart.title;
    this.summary.textContent = this.title.title = summary;
    this.figure = { data, layout: { ...chart.layout, font }, config };
    this.redraw();
  }

  redraw() {
    if (!this.figure || !this.visible || !this.size?.height) return;
    const layout = { ...structuredClone(this.figure.layout), ...this.size };
    for (const [axis, range] of Object.entries(this.zoom)) layout[axis].range = [...range];
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // a swipe scrolls the page
    this.Plotly.react(this.plot, this.figure.data, layout, this.figure.config);
    this.listening ??= this.listen();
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
    });
    this.plot.on("plotly_doubleclick", () => {
      this.zoom = {};
      this.redraw();
    });
    return true;
  }

  remove() {
    this.Plotly.purge(this.plot);
    this.root.remove();
  }
}
