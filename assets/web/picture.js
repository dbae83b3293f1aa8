// Draws the neurons' creases under a chart, and reports what the visitor picks on it.

const REACH = { mouse: 6, touch: 14 };
const FAR = 20000;
const RAMP = 90;
const KEY_STEP = 0.05;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEY_HINTS = {
  places: "Arrows move the star.",
  people: "P picks the next person.",
  creases: "N shows the next neuron.",
};

class Picture {
  canvas = element("canvas");
  words = element("p", { className: "pointed", role: "status" });
  pointed = -1;
  person = -1;

  constructor(surface, pick) {
    Object.assign(this, { surface, pick });
    const at = ({ clientX, clientY }) => {
      const { left, top } = surface.getBoundingClientRect();
      return [clientX - left, clientY - top];
    };
    surface.onpointermove = surface.onpointerdown = (event) => {
      this.reach = REACH[event.pointerType] ?? REACH.mouse;
      this.point(this.creaseAt(at(event)));
    };
    surface.onpointerleave = (event) => event.pointerType === "touch" || this.point(-1);
    surface.onpointercancel = surface.onblur = () => {
      this.place = null;
      this.point(-1);
    };
    surface.onclick = (event) => this.click(at(event));
    surface.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !this.press(event)) return;
      event.preventDefault();
      event.stopPropagation();
    };
  }

  show(state) {
    Object.assign(this, state);
    this.people = this.traces.flatMap(({ rows = [], x, y }) => rows.map((row, i) => ({ row, x: x[i], y: y[i] })));
    this.paint();
  }

  get keyHint() {
    const uses = { places: this.picks === "places", people: this.picks && this.people.length, creases: this.creases };
    return Object.keys(uses).flatMap((name) => (uses[name] ? KEY_HINTS[name] : [])).join(" ");
  }

  // Picking

  click([left, top]) {
    if (!this.picks) return;
    const { area } = this;
    const away = ({ x, y }) => {
      const [personLeft, personTop] = area.toPixels(x, y);
      return Math.hypot(personLeft - left, personTop - top);
    };
    const [nearest] = this.people.toSorted((a, b) => away(a) - away(b));
    const place = area.toShares(left, top);
    if (nearest && (this.picks === "people" || away(nearest) < REACH.mouse)) this.pickPerson(nearest);
    else if (place.every((share) => share >= 0 && share <= 1)) this.pickPlace(place);
  }

  pickPerson({ row }) {
    this.place = null;
    this.pick({ across: null, up: null, person: row });
  }

  pickPlace(place) {
    const [across, up] = (this.place = place.map((share) => Number(clamp(share, 0, 1).toFixed(3))));
    this.pick({ across, up, person: null });
  }

  press({ key, shiftKey }) {
    const next = (index, count) => (Math.max(index, shiftKey ? 0 : -1) + (shiftKey ? count - 1 : 1)) % count;
    if (ARROWS[key] && this.picks === "places") {
      const star = this.traces.find((trace) => trace.marker?.symbol === "star");
      const marked = star ? this.area.toShares(...this.area.toPixels(star.x[0], star.y[0])) : [0.5, 0.5];
      // While the picture has the focus, it need not wait for the star to catch up.
      this.pickPlace((this.place ?? marked).map((share, axis) => share + KEY_STEP * ARROWS[key][axis]));
    } else if (key.toLowerCase() === "p" && this.picks && this.people.length) {
      this.person = next(this.person, this.people.length);
      this.pickPerson(this.people.toSorted((a, b) => a.row - b.row)[this.person]);
    } else if (key.toLowerCase() === "n" && this.creases) {
      this.point(next(this.pointed, this.creases.notes.length));
    } else {
      return false;
    }
    return true;
  }

  // Creases

  // The unit normal that points to the side on which a neuron is on, and the distance to the corner.
  inPixels([a, b, c]) {
    const { left, top, width, height } = this.area;
    const normal = [a / width, -b / height];
    const length = Math.hypot(...normal) || Number.MIN_VALUE;
    const offset = c + b - normal[0] * left - normal[1] * top;
    return { x: normal[0] / length, y: normal[1] / length, offset: clamp(offset / length, -FAR / 2, FAR / 2) };
  }

  creaseAt([left, top]) {
    if (!this.creases) return -1;
    const distances = this.creases.notes.map((_, neuron) => {
      const { x, y, offset } = this.inPixels(this.creases.now[neuron]);
      return Math.abs(x * left + y * top + offset);
    });
    const least = Math.min(...distances);
    return least < this.reach ? distances.indexOf(least) : -1;
  }

  point(neuron) {
    if (neuron === this.pointed) return;
    this.pointed = neuron;
    this.paint();
  }

  // Runs `draw` in a frame whose upright axis is the crease, with the neuron on to its right.
  along(pen, crease, draw) {
    const { x, y, offset } = this.inPixels(crease);
    pen.save();
    pen.transform(x, y, -y, x, -offset * x, -offset * y);
    draw();
    pen.restore();
  }

  paint() {
    const { canvas, creases, colors } = this;
    const note = creases?.notes[this.pointed] ?? "";
    if (this.words.textContent !== note) this.words.textContent = note;
    canvas.hidden = !creases;
    if (!creases) return;
    const pen = this.blankPen();
    const side = (crease) => this.along(pen, crease, () => pen.rect(0, -FAR, FAR, 2 * FAR));
    const stroke = (lines, style) => {
      Object.assign(pen, style);
      for (const crease of lines) {
        pen.beginPath();
        this.along(pen, crease, () => (pen.moveTo(0, -FAR), pen.lineTo(0, FAR)));
        pen.stroke();
      }
    };

    const count = creases.notes.length;
    stroke(creases.now.slice(count), { strokeStyle: colors.crease, globalAlpha: 0.09, lineWidth: 1 });
    Object.assign(pen, { fillStyle: colors.crease, globalAlpha: 0.13 });
    creases.start.forEach((start, neuron) => {
      pen.beginPath();
      [start, creases.now[neuron]].forEach(side);
      pen.fill("evenodd");
    });
    stroke(creases.now.slice(0, count), { strokeStyle: colors.crease, globalAlpha: 0.9, lineWidth: 1 });
    if (!note) return;

    const crease = creases.now[this.pointed];
    this.along(pen, crease, () => {
      const ramp = pen.createLinearGradient(0, 0, RAMP, 0);
      ramp.addColorStop(0, `${colors.pointed}20`);
      ramp.addColorStop(1, colors.pointed);
      Object.assign(pen, { fillStyle: ramp, globalAlpha: 0.3 }).fillRect(0, -FAR, FAR, 2 * FAR);
    });
    stroke([crease], { strokeStyle: colors.pointed, globalAlpha: 1, lineWidth: 3 });
  }

  blankPen() {
    const { canvas, area, size } = this;
    Object.assign(canvas, { width: size.width * devicePixelRatio, height: size.height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.rect(area.left, area.top, area.width, area.height);
    pen.clip();
    return pen;
  }
}
