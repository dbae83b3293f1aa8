// Plotly takes every touch for a zoom, so that a swipe would not scroll. A tap still reaches it.
addEventListener("touchstart", (event) => event.target.closest(".js-plotly-plot") && event.stopPropagation(), true);
