// Follows the link through the page's tree to a screen, and shows it. Python wrote every screen.

const plan = JSON.parse(document.querySelector("#plan").textContent);
const VIEW = ["hide", "projector", "embed"];
const MOST_LISTED = 12;
const NEIGHBOURS_AFTER_MS = 1000; // by then the charts on screen are drawn
const BROKEN = "Part of this site could not be loaded. Reload the page. On disk, the folder ntk-game must lie beside it.";
const main = document.querySelector("main");
const share = document.querySelector("#share");
const all = (selector) => [...document.querySelectorAll(selector)];
const plotly = loadPlotly(plan.plotly);
window.ntkPlotly = plotly.catch(() => null);

let link;
let replay;
let showings = 0;

// Links

const listIn = (text) => (text ?? "").split(",").filter(Boolean);
const changed = (changes) => Object.fromEntries(Object.entries({ ...link, ...changes }).filter(([, value]) => value));
const queryOf = (settings) => `?${new URLSearchParams(settings)}`.replaceAll("%2C", ",").replace(/^\?$/, "");
const addressOf = (settings) => location.href.replace(/[?#].*/, "") + queryOf(settings);

// The same for "1.0" and "1", and for widths in any order.
function canonical(text) {
  const numbers = listIn(text).map(Number);
  return numbers.some(Number.isNaN) ? text.toLowerCase() : numbers.sort((a, b) => a - b).join();
}

// The screen that some settings lead to, and a sentence on each that this site cannot use.
async function follow(settings) {
  const values = { ...settings, ...Object.fromEntries(listIn(settings.hide).map((name) => [`hide ${name}`, "true"])) };
  const unread = new Set(Object.keys(settings).filter((name) => ![...VIEW, ...plan.spare].includes(name)));
  const slips = {};
  let node = plan.tree;
  while (!node.html) {
    if (node.file) {
      node = await load(node.file, scaleOf(settings));
      continue;
    }
    const { setting, branches } = node;
    const held = Object.keys(branches);
    const key = held.find((each) => canonical(each) === canonical(values[setting] ?? node.default));
    if (key === undefined) slips[setting] = notHeld(setting, values[setting], held.filter(Boolean), node.default);
    unread.delete(setting);
    node = branches[key ?? node.default];
  }
  for (const name of unread) slips[name] = `This site has no control called “${name}”.`;
  return { screen: node, slips };
}

function notHeld(setting, value, held, shown) {
  const others = held.length && held.length <= MOST_LISTED ? ` It has ${held.join(", ")}.` : "";
  return `This site has no run here with ${setting} = ${value}${shown && `, and shows ${shown} instead`}.${others}`;
}

const scaleOf = (settings) => (settings.projector === "true" ? plan.projector_scale : 1);

function drawingsOf({ player, figures }, settings) {
  return Promise.all([player?.recording, figures].map((file) => file && load(file, scaleOf(settings))));
}

function remember(settings, how) {
  link = settings;
  if (addressOf(link) !== location.href) history[how](null, "", addressOf(link));
}

function choose(changes) {
  remember(changed(changes), "pushState");
  show();
}

// Showing

async function show() {
  const showing = ++showings;
  main.ariaBusy = true;
  try {
    const { screen, slips } = await follow(link);
    const [recording, figures] = await drawingsOf(screen, link);
    if (showing !== showings) return;
    say(Object.values(slips).map((slip) => `Part of this link was not used. ${slip}`));
    const unused = Object.keys(slips);
    if (unused.length) remember(changed(Object.fromEntries(unused.map((name) => [name, null]))), "replaceState");
    showWords(screen.html);
    showPlayer(screen.player, recording);
    await showFigures(figures);
    if (showing !== showings) return;
    main.ariaBusy = false;
    await plotly;
    setTimeout(() => showing === showings && loadNeighbours(showing), NEIGHBOURS_AFTER_MS);
  } catch (error) {
    say([BROKEN]);
    throw error;
  }
}

function say(sentences) {
  const boxes = sentences.map((sentence) => element("p", { className: "mark warning" }, sentence));
  document.querySelector("#messages").replaceChildren(...boxes);
}

function showWords(html) {
  const title = main.querySelector("h1")?.textContent;
  morph(main, element("div", { innerHTML: html }));
  if (title && title !== main.querySelector("h1").textContent) scrollTo(0, 0);

  const isEmbedded = link.embed === "true";
  const hidden = [...listIn(link.hide), ...(isEmbedded ? ["lesson", "seed"] : [])];
  document.documentElement.classList.toggle("embedded", isEmbedded);
  document.documentElement.classList.toggle("projector", scaleOf(link) > 1);
  for (const node of all("[data-control], [data-with]")) node.hidden = hidden.includes(node.dataset.control ?? node.dataset.with);
  for (const node of all("[data-instead-of]")) node.hidden = !hidden.includes(node.dataset.insteadOf);
  for (const node of all("[data-toggle]")) node.ariaPressed = link[node.dataset.toggle] === "true";
  const view = Object.entries(link).filter(([name]) => VIEW.includes(name));
  for (const node of all("a[data-page]")) node.href = `${node.dataset.page}.html${queryOf(view)}`;
  showShare();
}

function showPlayer(wanted, recording) {
  const place = main.querySelector('[data-drawn="player"]');
  if (replay && !replay.root.isConnected) replay = replay.player.close();
  if (!place) return;
  if (!replay) {
    place.append(document.querySelector("#player").content.cloneNode(true));
    const paused = (step) => plan.spare.includes("at") && remember(changed({ at: step?.toString() }), "replaceState");
    replay = new Replay(place.querySelector(".player"), { paused, choose });
  }
  replay.show(wanted, recording, { ...link, hidden: listIn(link.hide) }, scaleOf(link));
}

async function showFigures(figures) {
  if (!figures) return;
  const Plotly = await plotly;
  const { color, fontFamily: family } = getComputedStyle(main);
  all('[data-drawn="figure"]').forEach((place, index) => {
    const { data, layout, config } = structuredClone(figures[index]);
    Plotly.react(place, data, { ...layout, font: { color, family } }, { ...config, responsive: true, displayModeBar: false });
  });
}

// So that the next stop of each control answers at once, also over a slow connection.
async function loadNeighbours(showing) {
  const beside = (slider) => [-1, 1].map((step) => JSON.parse(slider.dataset.stops)[Number(slider.value) + step]);
  const buttons = all("[data-choose]:enabled").map((button) => JSON.parse(button.dataset.choose));
  for (const changes of [...all("input[data-stops]").flatMap(beside), ...buttons].filter(Boolean)) {
    if (showing !== showings) return;
    const settings = changed(changes);
    await follow(settings).then(({ screen }) => drawingsOf(screen, settings)).catch(() => {});
  }
}

function showShare() {
  const field = (name) => share.querySelector(`[name="${name}"]`);
  const frame = element("iframe", { src: addressOf(changed({ embed: "true" })), title: document.title, width: "100%", height: 760 });
  field("link").value = addressOf(link);
  field("embed").value = frame.outerHTML;
  field("projector").checked = scaleOf(link) > 1;
  const boxes = all("[data-control]").map(({ dataset: { control }, ariaLabel, firstElementChild: first }) => {
    const box = element("input", { type: "checkbox", name: "hide", defaultValue: control });
    box.defaultChecked = listIn(link.hide).includes(control);
    return element("label", { className: "switch" }, box, ariaLabel ?? first.ariaLabel ?? first.textContent);
  });
  morph(share.querySelector("fieldset div"), element("div", {}, ...boxes));
}

// Controls

main.onclick = ({ target }) => {
  const { choose: changes, toggle } = target.closest("button")?.dataset ?? {};
  if (changes) choose(JSON.parse(changes));
  if (toggle) choose({ [toggle]: link[toggle] ? null : "true" });
};

// A drag shows each stop on its way, and leaves one entry in the history.
main.oninput = ({ target }) => {
  if (!target.dataset.stops) return;
  link = changed(JSON.parse(target.dataset.stops)[target.value]);
  show();
};

main.onchange = ({ target }) => {
  if (target.dataset.stops) remember(link, "pushState");
  else if (target.name === "seed") choose({ seed: target.value.trim() });
};

share.onchange = ({ target: { name, value, checked } }) => {
  const others = listIn(link.hide).filter((each) => each !== value);
  if (name === "hide") choose({ hide: [...others, ...(checked ? [value] : [])].join() });
  if (name === "projector") choose({ projector: checked && "true" });
};
share.addEventListener("focusin", ({ target }) => target.readOnly && target.select());
share.ontoggle = showShare;

function arrive() {
  link = {};
  link = changed(Object.fromEntries(new URLSearchParams(location.search)));
  show();
}
addEventListener("popstate", arrive);
matchMedia("(prefers-color-scheme: dark)").onchange = show;
arrive();
