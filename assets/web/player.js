// Paces the frames and asks for those that are about to be shown.

const FRAME_MS = 100;
const RETRY_MS = 3000;
const AHEAD = 30;
const SIDEWAYS = 8;
const CHOICES = "button:not([aria-haspopup]),[role=radio],[data-testid=stRadioOption],summary";
const KEYS = { " ": "play", ArrowRight: "step", ArrowLeft: "back", r: "replay", End: "skip" };

const likesMotion = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;

class Player {
  cards = new Map();
  undrawn = [];
  requests = 0;
  due = 0;
  patience = RETRY_MS;

  constructor(root) {
    this.root = root;
    this.timeline = root.querySelector("input");
    this.speed = root.querySelector("select");
    this.playButton = root.querySelector('[data-action="play"]');
    for (const button of root.querySelectorAll("[data-action]")) {
      button.onclick = () => this.act(button.dataset.action);
    }
    this.listenToTimeline();
    this.onKey = (event) => {
      const taken = event.key === " " ? "input:not([type=range])" : "input,[role=slider]";
      const busy = event.target.closest(`${taken},a,button,select,summary,textarea,[role=dialog],canvas`);
      if (!KEYS[event.key] || busy || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.act(KEYS[event.key]);
    };
    // A choice that was clicked would keep the keys for itself. One reached by Tab still does.
    this.onClick = (event) => {
      const choice = event.target.closest(CHOICES);
      if (event.detail && choice) {
        setTimeout(() => document.activeElement?.closest("[role=dialog]") || document.activeElement?.blur());
      }
    };
    document.addEventListener("keydown", this.onKey);
    document.addEventListener("click", this.onClick, true);
    this.timer = setInterval(() => this.tick(), 10);
    window.ntkPlotly.then((Plotly) => {
      this.Plotly = Plotly;
      if (!Plotly) root.querySelector(".waiting").textContent = NO_CHARTS;
    });
  }

  // A finger that lands on it may only mean to scroll, so it counts once it lifts or moves sideways.
  listenToTimeline() {
    const { timeline } = this;
    const seek = (scrubbing) => this.finger || this.go(Number(timeline.value), false, scrubbing);
    timeline.oninput = () => seek(true);
    timeline.onchange = () => seek(false);
    timeline.onpointerdown = (event) => (this.finger = event.pointerType === "touch" ? event : null);
    timeline.onpointermove = (event) => {
      if (Math.abs(event.clientX - this.finger?.clientX) > SIDEWAYS) this.finger = null;
    };
    timeline.onpointerup = () => {
      if (!this.finger) return;
      this.finger = null;
      seek(false);
    };
    timeline.onpointercancel = () => {
      this.finger = null;
      timeline.value = this.shown;
    };
  }

  close() {
    clearInterval(this.timer);
    document.removeEventListener("keydown", this.onKey);
    document.removeEventListener("click", this.onClick, true);
    this.cards.forEach((card) => card.remove());
  }

  // Frames a second, and frames skipped between two drawings.
  get rate() {
    return (Number(this.speed.value) * this.run.end) / this.run.seconds;
  }
  get stride() {
    return Math.max(1, Math.round((this.rate * FRAME_MS) / 1000));
  }
  get shown() {
    return Math.min(this.cursor, this.run.last);
  }
  // A run that is still being computed moves too, as it catches up with the cursor.
  get moving() {
    return this.playing || this.shown < this.cursor;
  }
  after(frame) {
    return Math.min((Math.floor(frame / this.stride) + 1) * this.stride, this.run.end);
  }

  receive(run, send) {
    const isNew = run.token !== this.run?.token;
    if (isNew) Object.assign(this, { cursor: run.cursor, playing: run.playing });
    if (isNew || run.stage !== this.run.stage) Object.assign(this, { frames: {}, asked: null, drawn: null });
    // A run of the whole page answers no request, and may have displaced one.
    if ([this.requests, null].includes(run.answers)) this.asked = null;
    Object.assign(this.frames, run.frames);
    Object.assign(this, { run, send, stale: true });
    this.root.style.setProperty("--scale", run.scale);
    this.root.querySelector('[data-action="seed"]').hidden = run.hidden.includes("seed");
    this.root.dataset.layout = run.layout;
    this.timeline.max = run.end;
    if (isNew) this.root.dataset.finished = false;
    if (isNew && run.starts_itself && likesMotion()) this.go(0, true);
  }

  act(action) {
    const { end } = this.run;
    const from = this.shown === end ? 0 : this.shown;
    if (action === "play") this.go(this.moving ? this.shown : from, !this.moving);
    if (action === "step") this.go(this.shown === end ? 0 : from + 1, false);
    if (action === "back") this.go(Math.max(this.shown - 1, 0), false);
    if (action === "replay") this.go(0, true);
    if (action === "skip") this.go(end, false);
    if (action === "seed") {
      this.playing = likesMotion();
      this.ask([], "new seed");
    }
  }

  go(cursor, playing, scrubbing = false) {
    Object.assign(this, { cursor, playing, scrubbing, stale: true, unreported: true });
    this.due = performance.now() + FRAME_MS;
    if (!scrubbing) this.asked = null;
    this.tick();
  }

  ask(wanted, action, values) {
    const { cursor, playing, rate } = this;
    Object.assign(this, { asked: performance.now(), unreported: false });
    const number = ++this.requests;
    this.send("pull", { number, token: this.run.token, cursor, playing, rate, wanted, action, values });
  }

  tick() {
    const now = performance.now();
    if (this.playing && now >= this.due && this.frames[this.after(this.cursor)]) {
      this.cursor = this.after(this.cursor);
      const interval = (1000 * this.stride) / this.rate;
      this.due = Math.max(this.due, now - interval) + interval;
      this.stale = true;
      if (this.cursor === this.run.end) Object.assign(this, { playing: false, unreported: true });
    }
    // Each retry waits twice as long, so that a busy server is not made busier.
    const overdue = this.asked && now - this.asked > this.patience;
    if (!this.asked || overdue) {
      this.patience = overdue ? Math.min(2 * this.patience, 4 * RETRY_MS) : RETRY_MS;
      this.fetchAhead();
    }
    // While playing, new data waits for the next frame rather than causing a drawing of its own.
    const repeat = this.playing && this.drawn === `${this.run.token} ${this.shown} true`;
    if (this.stale && !repeat) this.draw();
    else if (this.undrawn.length) this.drawCharts(1);
  }

  fetchAhead() {
    const upcoming = [this.cursor];
    while (this.playing && upcoming.length < AHEAD) upcoming.push(this.after(upcoming.at(-1)));
    const missing = [...new Set(upcoming)].filter((frame) => !this.frames[frame]);
    const runningLow = upcoming.slice(0, AHEAD / 2).some((frame) => !this.frames[frame]);
    const awaitsOutcome = this.cursor === this.run.end && !this.run.outcomeHtml;
    if (runningLow || awaitsOutcome || this.unreported) this.ask(missing);
    else if (this.run.page_is_stale && !this.scrubbing) this.ask([], "refresh page");
    else if (this.run.busy && !this.playing) this.ask([]);
    else if (this.asked) this.ask([]);
  }

  draw() {
    const { run, shown, root } = this;
    this.playButton.textContent = this.moving ? "❚❚ Pause" : "▶︎ Play";
    if (!this.scrubbing && !this.finger) this.timeline.value = shown;
    const frame = this.frames[shown];
    if (!frame || !this.Plotly) return;
    this.stale = false;
    root.querySelector(".waiting").hidden = true;
    this.drawn = `${run.token} ${shown} ${this.playing}`;
    root.querySelector(".counter").textContent = frame.counter;
    this.timeline.setAttribute("aria-valuetext", frame.counter);
    const outcomeHtml = shown === run.end && run.outcomeHtml;
    setHtml(root.querySelector(".caption"), outcomeHtml || frame.captionHtml);
    this.arrange(run.cards.map((card) => card.name));
    for (const card of run.cards) {
      const summary = run.summaries.frame === shown ? run.summaries.texts[card.name] : run.summaries.otherwise;
      const share = (frame.checkpoint + 1) / run.checkpoints;
      this.cards.get(card.name).prepare(card, frame.cards[card.name], summary, run, share);
    }
    this.undrawn = [...this.cards.values()];
    this.state = { frame: shown, finished: Boolean(outcomeHtml) && !run.busy };
    // A control is answered with the new numbers at once. The charts, which take longer, follow one by one.
    if (this.playing || this.drawnToken === run.token) this.drawCharts(Infinity);
    this.drawnToken = run.token;
  }

  drawCharts(count) {
    for (const card of this.undrawn.splice(0, count)) card.redraw();
    if (!this.undrawn.length) Object.assign(this.root.dataset, this.state);
  }

  arrange(names) {
    if (names.join() === [...this.cards.keys()].join()) return;
    const old = this.cards;
    const act = (action, values) => this.ask([], action, values);
    this.cards = new Map(names.map((name) => [name, old.get(name) ?? new Card(this.Plotly, name, act)]));
    old.forEach((card, name) => this.cards.has(name) || card.remove());
    // Cards that stay are not moved, which would cost them the focus.
    const grid = this.root.querySelector(".cards");
    [...this.cards.values()].forEach(({ root }, place) => {
      if (grid.children[place] !== root) grid.insertBefore(root, grid.children[place] ?? null);
    });
    const added = names.filter((name) => !old.has(name));
    if (added.length === names.length - old.size && old.size && this.run.layout === "questions") {
      this.cards.get(added[0])?.root.scrollIntoView({ block: "nearest" });
    }
  }
}
