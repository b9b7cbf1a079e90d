// Runs first in a contest's visualiser, and keeps its text areas filled with a task and an answer.
//
// Such a page loads its WebAssembly late, and then fills in an example of its own. So the texts are
// put back whenever it has loaded a file or replaced them, until the reader touches the page.

(() => {
  const CHECK_MILLISECONDS = 150;
  const MOST_FILLS = 30;

  /** @type {string[] | null} */
  let texts = null;
  /** The texts as the areas last held them, since an area changes line ends. @type {string[]} */
  const held = [];
  let [fills, files, isReaders] = [0, 0, false];

  const tell = (/** @type {object} */ news) => parent.postMessage(news, "*");

  function areas() {
    const named = ["input", "output"].map((id) => document.querySelector(`textarea#${id}`));
    const found = named.every(Boolean) ? named : [...document.querySelectorAll("textarea")];
    return /** @type {HTMLTextAreaElement[]} */ (found.slice(0, 2));
  }

  function check() {
    const found = areas();
    const loaded = performance.getEntriesByType("resource").length;
    const isIntact = loaded === files && found.every((area, at) => area.value === held[at]);
    if (!texts || found.length < 2 || isIntact || isReaders || fills++ >= MOST_FILLS) return;
    files = loaded;
    // React ignores a value that is set through its own setter, so the native one is used.
    const set = Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value")?.set;
    for (const [at, area] of found.entries()) {
      set?.call(area, texts[at]);
      held[at] = area.value;
      for (const type of ["input", "change"])
        area.dispatchEvent(new Event(type, { bubbles: true }));
    }
  }

  // A page without an origin has no storage, and asking for it would stop the script.
  for (const name of ["localStorage", "sessionStorage"]) {
    const items = new Map();
    const value = {
      getItem: (/** @type {string} */ key) => items.get(key) ?? null,
      setItem: (/** @type {string} */ key, /** @type {unknown} */ item) => {
        items.set(key, `${item}`);
      },
      removeItem: (/** @type {string} */ key) => items.delete(key),
    };
    Object.defineProperty(window, name, { value });
  }
  for (const type of ["pointerdown", "keydown"])
    addEventListener(type, () => (isReaders ||= fills > 0), true);
  addEventListener("securitypolicyviolation", ({ blockedURI }) => tell({ missing: blockedURI }));
  addEventListener("message", ({ source, data }) => {
    if (source === parent) texts = data;
  });
  addEventListener("load", () => {
    tell({ ready: true });
    setInterval(check, CHECK_MILLISECONDS);
  });
})();
