// Runs twice: early, so that the download overlaps with training, and again with the player.
window.ntkPlotly ??= new Promise((resolve) => {
  // Beside the address that was loaded, as Streamlit's own scripts are. A proxy may add a path.
  const loaded = performance.getEntriesByType("navigation")[0]?.name || location.href;
  const script = document.createElement("script");
  script.src = new URL("plotly.min.js", loaded);
  script.onload = () => resolve(window.Plotly);
  script.onerror = () => resolve(null);
  document.head.append(script);
});
