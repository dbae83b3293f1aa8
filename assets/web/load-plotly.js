// Runs twice: early, so that the download overlaps with training, and again with the player.
window.ntkPlotly ??= new Promise((resolve) => {
  const script = document.createElement("script");
  script.src = "/plotly.min.js";
  script.onload = () => resolve(window.Plotly);
  document.head.append(script);
});
