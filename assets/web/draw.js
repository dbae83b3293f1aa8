// Shows the clusters that Python made, and reports where the visitor clicks and drags.

const SIZE = 500;
const CLICK_SPREAD = 0.7;
const KEY_STEP = 0.5;
const MARKERS = {
  circle: "m-3.2,0a3.2,3.2 0 1,0 6.4,0a3.2,3.2 0 1,0 -6.4,0",
  "triangle-up": "m0,-4l3.8,6.8h-7.6z",
  square: "m-3,-3h6v6h-6z",
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

function add(parent, name, attributes = {}, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function drawAxes(svg, { side, axes }) {
  for (let value = 0; value <= side; value += 2) {
    const at = (value * SIZE) / side;
    add(svg, "path", { class: "grid", d: `M${at},0V${SIZE}M0,${at}H${SIZE}` });
    add(svg, "text", { x: at, y: SIZE + 14 }, value);
    add(svg, "text", { x: -14, y: SIZE - at }, value);
  }
  add(svg, "text", { x: SIZE / 2, y: SIZE + 36 }, axes[0]);
  add(svg, "text", { transform: `translate(-38,${SIZE / 2}) rotate(-90)` }, axes[1]);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const scale = SIZE / data.side;
  const pixels = ([x, y]) => `${x * scale},${SIZE - y * scale}`;
  const send = (edit) => setTriggerValue("edit", edit);
  const inside = (place) => place.every((value) => value >= 0 && value <= data.side);

  // Streamlit calls this again on every rerun. An unchanged picture keeps a drag going.
  const old = parentElement.querySelector("svg");
  const picture = JSON.stringify(data);
  if (old?.picture === picture) return;
  const focused = parentElement.activeElement?.dataset.focus;
  old?.remove();
  const svg = add(parentElement, "svg", { viewBox: `-50 -12 ${SIZE + 66} ${SIZE + 60}` });
  svg.picture = picture;

  function place(event) {
    const screen = new DOMPoint(event.clientX, event.clientY);
    const { x, y } = screen.matrixTransform(svg.getScreenCTM().inverse());
    return [x / scale, (SIZE - y) / scale];
  }

  function onDrag(node, move, release) {
    node.onpointerdown = (down) => {
      if (down.button) return;
      const start = place(down);
      node.setPointerCapture(down.pointerId);
      node.onpointermove = (event) => move(start, place(event));
      node.onpointerup = (event) => release(start, place(event));
      node.onpointercancel = () => move(start, start); // the touch has become a scroll
      node.onlostpointercapture = () => (node.onpointermove = node.onpointerup = null);
    };
  }

  const paper = add(svg, "rect", {
    class: "paper", width: SIZE, height: SIZE, tabindex: 0, role: "button",
    "aria-label": "Add a cluster", "data-focus": "paper",
  });
  drawAxes(svg, data);
  const clouds = add(svg, "svg", { width: SIZE, height: SIZE });
  const outline = add(svg, "ellipse", { class: "outline" });
  const reach = (start, end) => start.map((value, axis) => Math.abs(end[axis] - value));
  onDrag(
    paper,
    (start, end) => {
      const [rx, ry] = reach(start, end);
      outline.setAttribute("transform", `translate(${pixels(start)})`);
      outline.setAttribute("rx", rx * scale + 1);
      outline.setAttribute("ry", ry * scale + 1);
    },
    (start, end) => {
      // The outline is two standard deviations from the centre.
      const spread = reach(start, end).map((distance) => distance / 2);
      const clicked = Math.max(...spread) < 0.1;
      for (const radius of ["rx", "ry"]) outline.setAttribute(radius, 0);
      send({ centre: start, spread: clicked ? [CLICK_SPREAD, CLICK_SPREAD] : spread });
    },
  );
  paper.onkeydown = ({ key }) => {
    const middle = data.side / 2;
    if (key === "Enter") send({ centre: [middle, middle], spread: [CLICK_SPREAD, CLICK_SPREAD] });
  };

  data.clusters.forEach(({ name, centre, color, marker, filled, points }, index) => {
    const cloud = add(clouds, "path", {
      class: "points", stroke: color, fill: filled ? color : "none",
      d: points.map((point) => `M${pixels(point)}${MARKERS[marker]}`).join(""),
    });
    const tag = add(svg, "g", {
      class: "tag", transform: `translate(${pixels(centre)})`, tabindex: 0, role: "button",
      "aria-label": `Cluster ${name} at ${centre.join(", ")}`, "data-focus": index,
    });
    tag.addEventListener("touchstart", (event) => event.preventDefault()); // a drag, not a scroll
    add(tag, "circle", { r: 17, stroke: color });
    add(tag, "text", {}, name);
    const moved = (start, end) => centre.map((value, axis) => value + end[axis] - start[axis]);
    onDrag(
      tag,
      (start, end) => {
        const [x, y] = moved(start, end);
        tag.setAttribute("transform", `translate(${pixels([x, y])})`);
        const shift = `${(x - centre[0]) * scale},${(centre[1] - y) * scale}`;
        cloud.setAttribute("transform", `translate(${shift})`);
      },
      (start, end) => send(inside(moved(start, end)) ? { index, centre: moved(start, end) } : { index }),
    );
    tag.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (arrow) send({ index, centre: moved([0, 0], arrow.map((step) => step * KEY_STEP)) });
      else if (["Delete", "Backspace"].includes(event.key)) send({ index });
      else return;
      event.preventDefault();
    };
  });
  svg.querySelector(`[data-focus="${focused}"]`)?.focus({ preventScroll: true });
}
