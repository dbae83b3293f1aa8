// Writes each line's name where the line ends.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Unchanged text is left alone, so that a term in it keeps the focus and its explanation.
function setHtml(node, html) {
  if (node.html !== html) node.innerHTML = node.html = html;
}

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

class Labels {
  root = element("div", { className: "labels" });

  show(traces, area, size) {
    const labelled = traces.filter((trace) => trace.labelHtml);
    while (this.root.children.length < labelled.length) this.root.append(element("span"));
    while (this.root.children.length > labelled.length) this.root.lastChild.remove();
    const labels = labelled.map((trace, index) => this.write(this.root.children[index], trace, area));
    const shown = labels.filter((label) => !label.node.hidden);
    for (const label of shown) {
      const { offsetWidth: width, offsetHeight: height } = label.node;
      const left = label.isBar ? label.x - width / 2 : label.x + 5;
      const top = label.isBar ? label.y - height : label.y - height / 2;
      Object.assign(label, { width, height, left: clamp(left, 0, size.width - width), top });
    }
    this.separate(shown, area);
    for (const { node, left, top } of shown) node.style.transform = `translate(${left}px,${top}px)`;
  }

  write(node, trace, area) {
    setHtml(node, trace.labelHtml);
    node.style.setProperty("--line", trace.marker.color);
    const last = Array.from(trace.y).findLastIndex(Number.isFinite);
    node.hidden = last < 0;
    const [x, y] = area.toPixels(trace.x[last], trace.y[last]);
    return { node, x, y, isBar: trace.type === "bar" };
  }

  // Pushes down the labels that overlap, and then back up those that fell off the chart.
  separate(labels, { top: ceiling, height }) {
    const floor = ceiling + height + 4;
    const shareColumn = (a, b) => a.left < b.left + b.width && b.left < a.left + a.width;
    labels.sort((a, b) => a.y - b.y);
    labels.forEach((label, index) => {
      const above = labels.slice(0, index).filter((other) => shareColumn(label, other));
      label.top = Math.max(ceiling, label.top, ...above.map((other) => other.top + other.height));
    });
    labels.reverse().forEach((label, index) => {
      const below = labels.slice(0, index).filter((other) => shareColumn(label, other));
      const lowest = Math.min(floor, ...below.map((other) => other.top));
      label.top = Math.min(label.top, lowest - label.height);
    });
  }
}
