// Loads the site's files. Each is a script that holds compressed text, since a page on disk may not fetch.

const MOST_KEPT = 60;
const kept = new Map();

async function loadText(address) {
  const script = element("script", { src: address });
  await new Promise((resolve, reject) => {
    Object.assign(script, { onload: resolve, onerror: () => reject(new Error(address)) });
    document.head.append(script);
  }).finally(() => script.remove());
  const letters = atob(script.packed);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).text();
}

// What Python drew at scale 1 has these sizes.
const SIZES = new Set(["size", "width", "thickness", "l", "r", "b"]);

function load(address, scale = 1) {
  const key = `${address} ${scale}`;
  const enlarge = (name, value) => (SIZES.has(name) && typeof value === "number" ? value * scale : value);
  const loading = kept.get(key) ?? loadText(address).then((text) => JSON.parse(text, scale === 1 ? null : enlarge));
  loading.catch(() => kept.delete(key));
  kept.delete(key);
  kept.set(key, loading);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return loading;
}

async function loadPlotly(address) {
  const source = new Blob([await loadText(address)], { type: "text/javascript;charset=utf-8" });
  await new Promise((onload, onerror) => {
    document.head.append(element("script", { src: URL.createObjectURL(source), onload, onerror }));
  });
  return window.Plotly;
}
