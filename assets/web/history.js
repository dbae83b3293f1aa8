// One entry in the history for each thing that the visitor does, so that Back undoes just that.
// Streamlit would add another whenever the app completes an address, as after a click in the menu.
if (!window.ntkHistory) {
  window.ntkHistory = true;
  let acted = false;
  for (const kind of ["pointerdown", "click", "keydown", "change", "drop"]) {
    addEventListener(kind, () => (acted = true), true);
  }
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    if (acted) push(state, title, url);
    else history.replaceState(state, title, url);
    acted = false;
  };
}
