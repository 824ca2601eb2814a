// Tells whether the page may be about to save what was just done, and whether it noticed a form leaving.

let mutationsWhenItLeft = -1;

for (const type of ["click", "submit"]) {
  listen.call(window, type, () => (mutationsWhenItLeft = watch.mutations), { capture: true, passive: true });
}

/** A timer that an input started may be a debounce or an Undo. With `byTheClock`, any timer may look for changes. */
function maySave(byTheClock) {
  const sinceEdit = performance.now() - watch.editedAt;
  return [...timers.values()].some(({ promptedIn, delay }) => promptedIn || (byTheClock && sinceEdit < delay + 100));
}

function forgetSaves() {
  for (const timer of timers.values()) if (timer.promptedIn === watch.began) timer.promptedIn = null;
}

offer({
  maySave,
  forgetSaves,
  // A form that has marked itself as sent, or disabled its button, would not send again.
  isAsWhenItLeft: () => watch.mutations === mutationsWhenItLeft,
  readdress: (url) => history.replaceState(history.state, "", url),
});
