// Scrolling never changes anything: a swipe or a wheel that starts on a control only scrolls.
if (!window.ntkOpenAtTop) {
  let subject;
  window.ntkOpenAtTop = (next) => {
    if (subject !== undefined && next !== subject) document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
    subject = next;
  };

  addEventListener("wheel", ({ target }) => target.matches?.("input[type=number]") && target.blur(), { capture: true, passive: true });

  // A slider jumps to a finger as soon as it lands. So the landing is held back until the finger
  // has moved sideways or lifted. If it moves up or down instead, the browser cancels it.
  const TRACK = '[data-testid="stSlider"] [role="group"]';
  const SIDEWAYS = 6;
  let held = null;
  function hold(event) {
    if (!event.isTrusted || !event.target.closest(TRACK)) return;
    if (event.type === "pointerdown" && event.pointerType !== "touch") return;
    event.stopPropagation();
    if (event.type === "pointerdown") held = event;
  }
  function release(event) {
    if (held?.pointerId !== event.pointerId) return;
    const across = Math.abs(event.clientX - held.clientX);
    const isDrag = across > SIDEWAYS && across > Math.abs(event.clientY - held.clientY);
    if (event.type === "pointermove" && !isDrag) return;
    const landing = held;
    held = null;
    if (event.type !== "pointercancel") landing.target.dispatchEvent(new PointerEvent("pointerdown", landing));
  }
  for (const kind of ["pointerdown", "touchstart"]) addEventListener(kind, hold, true);
  for (const kind of ["pointermove", "pointerup", "pointercancel"]) addEventListener(kind, release, true);
}
