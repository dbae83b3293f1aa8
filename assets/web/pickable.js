// One still card, on which a click or the arrow keys pick a place.

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".pickable");
  const content = unpacked(data);
  root.send = setTriggerValue;
  root.style.setProperty("--scale", content.scale);
  root.style.height = `${content.height}px`;
  window.ntkPlotly.then((Plotly) => {
    if (!Plotly) return (root.textContent = NO_CHARTS);
    if (!root.card) {
      root.card = new Card(Plotly, content.card.name, (_, values) => root.send("pick", values));
      root.append(root.card.root);
    }
    root.card.show(content.card, content.moment, content.summary, content);
  });
  return () => {
    if (root.isConnected) return; // see live-player.js
    root.card?.remove();
    delete root.card;
  };
}
