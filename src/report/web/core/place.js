// Restores each page's scroll position after a reload, the back button, or a visit to a replay.

const STORED_PLACES = `places in ${location.pathname}`;

/** The scroll position of each history entry, and the address and entry that were left last. */
const places = { scrolls: /** @type {Record<string, number>} */ ({}), hash: "", entry: "" };
/** The history entry on the screen. While another page is opening, scrolling is not recorded. */
let shownEntry = "";

function startKeepingPlaces() {
  history.scrollRestoration = "manual";
  try {
    Object.assign(places, JSON.parse(sessionStorage.getItem(STORED_PLACES) ?? "{}"));
  } catch {
    // Where storage is forbidden, the address still has the reader's choices.
  }
  // A replay links to `#back`, which stands for the page that the reader left.
  if (location.hash === "#back") history.replaceState(places.entry, "", places.hash || "#");
  const note = () => {
    if (shownEntry && shownEntry === history.state) places.scrolls[shownEntry] = scrollY;
  };
  addEventListener("scroll", note, { passive: true });
  addEventListener("click", note, true);
  addEventListener("pagehide", () => {
    note();
    try {
      const left = { ...places, hash: location.hash, entry: shownEntry };
      sessionStorage.setItem(STORED_PLACES, JSON.stringify(left));
    } catch {
      // As above.
    }
  });
}

/** To be called once a newly opened page has its full height. */
function returnToPlace() {
  if (!history.state) history.replaceState(`${Date.now()}`, "");
  shownEntry = history.state;
  scrollTo(0, places.scrolls[shownEntry] ?? 0);
}
