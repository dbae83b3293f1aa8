// Shows a glossary term's meaning on hover, on a tap and on focus. Escape hides it.
if (!window.ntkTerms) {
  window.ntkTerms = true;
  const MARGIN = 8;
  const tip = Object.assign(document.createElement("div"), { id: "term-meaning", role: "tooltip", hidden: true });
  let open = null;

  function hide() {
    open?.removeAttribute("aria-describedby");
    open = null;
    tip.hidden = true;
  }

  function place() {
    if (!open?.isConnected) return hide();
    const { left, top, bottom } = open.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = tip;
    tip.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - width - MARGIN))}px`;
    tip.style.top = `${bottom + height + MARGIN > innerHeight ? top - height : bottom}px`;
  }

  function show({ target }) {
    if (target === tip) return;
    const term = target.closest?.(".term");
    hide();
    if (!term) return;
    open = term;
    term.setAttribute("aria-describedby", tip.id);
    Object.assign(tip, { textContent: term.dataset.meaning, hidden: false });
    term.closest('[data-testid="stMain"], body').append(tip);
    place();
  }

  for (const kind of ["pointerover", "focusin", "click"]) addEventListener(kind, show);
  addEventListener("scroll", place, true);
  addEventListener("keydown", ({ key }) => key === "Escape" && hide());
}
