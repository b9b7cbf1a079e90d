// What the reader has chosen. It lives in the address, so it survives a reload and a replay.

const STORED_VIEW = `view of ${location.pathname}`;

/** A replay links to `#back`, which stands for the view that the reader left. */
function initialView() {
  if (location.hash !== "#back") return new URLSearchParams(location.hash.slice(1));
  try {
    return new URLSearchParams(sessionStorage.getItem(STORED_VIEW) ?? "");
  } catch {
    return new URLSearchParams();
  }
}

const view = initialView();

/**
 * @param {string} name
 * @param {string} value
 */
function remember(name, value) {
  if (value) view.set(name, value);
  else view.delete(name);
  history.replaceState(null, "", `#${view}`);
}

/** To be called once the page has its full height. */
function keepScrollPosition() {
  const left = view.get("scroll");
  if (left) scrollTo(0, Number(left));
  if (location.hash) remember("scroll", "");
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || !target.closest("a")) return;
    remember("scroll", `${Math.round(scrollY)}`);
    try {
      sessionStorage.setItem(STORED_VIEW, `${view}`);
    } catch {
      // Where storage is forbidden, the browser's own back button still finds the view.
    }
  });
}

/**
 * A labelled list whose choice is remembered under `name`, which is also its id.
 * @param {{name: string, label: string, options: [value: string, words: string][], usual?: string}} about
 * @param {() => void} onChange
 */
function choice({ name, label, options, usual }, onChange) {
  const list = element("select", "", ...options.map(([value, words]) => new Option(words, value)));
  const isOffered = (/** @type {unknown} */ wanted) => options.some(([value]) => value === wanted);
  list.id = name;
  list.value = [view.get(name), usual].find(isOffered) ?? options[0]?.[0] ?? "";
  list.addEventListener("input", () => {
    remember(name, list.value);
    onChange();
  });
  return { list, control: element("label", "choice", element("span", "quiet", label), list) };
}
