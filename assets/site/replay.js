// Stands where Python stands in the app: it answers the player's requests, from a recording.

class Replay {
  runs = 0;

  // `paused` is told the step on which the player rests, or null at the end and while it plays.
  constructor(root, { paused, choose }) {
    Object.assign(this, { root, paused, choose, player: new Player(root) });
  }

  // `wanted` is a screen's part on the player, and `link` the settings of the address.
  show(wanted, recording, link, scale) {
    const family = wanted.family ?? null;
    if (wanted.recording !== this.wanted?.recording) {
      this.earlier = family && family === this.wanted?.family ? this.recording.traces : {};
      this.runs += 1;
    }
    Object.assign(this, { wanted, recording });
    const stills = wanted.stills ?? [];
    const ofStills = (part) => Object.fromEntries(stills.map((still) => [still.card.name, still[part]]));
    const cards = this.cards(link, stills);
    const end = recording.frames.length - 1;
    const playing = Boolean(this.player.playing && family);
    const resting = recording.steps.findLastIndex((step) => step <= Number(link.at ?? Infinity));
    this.run = {
      ...recording,
      token: this.runs,
      stage: JSON.stringify([cards.map((card) => card.name), ofStills("summary"), scale]),
      cards,
      frames: recording.frames.map((frame) => ({ ...frame, cards: { ...frame.cards, ...ofStills("moment") } })),
      summaries: { ...recording.summaries, texts: { ...recording.summaries.texts, ...ofStills("summary") } },
      cursor: playing ? 0 : resting < 0 ? end : resting,
      hidden: wanted.new_seed ? link.hidden : ["seed"],
      playing,
      end,
      last: end,
      scale,
    };
    this.answer(null);
  }

  // A chart that was asked for comes last, as in the app.
  cards(link, stills) {
    const asked = this.wanted.on_request ?? {};
    const own = this.recording.cards.map((card) => ({ ...card, data: [...(this.earlier[card.name] ?? []), ...card.data] }));
    const usual = own.filter(({ name }) => !asked[name]);
    return [...usual, ...stills.map((still) => still.card), ...own.filter(({ name }) => link[asked[name]] === "true")];
  }

  answer(number) {
    this.player.receive({ ...this.run, answers: number }, (_, request) => queueMicrotask(() => this.hear(request)));
    this.player.tick();
  }

  hear({ number, cursor, playing, action }) {
    this.answer(number);
    if (action === "new seed") this.choose(this.wanted.new_seed);
    else if (!this.player.scrubbing) this.paused(playing || cursor === this.run.end ? null : this.recording.steps[cursor]);
  }
}
