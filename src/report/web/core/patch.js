// Brings the page up to date with a newly built one, and touches only what differs. So the reader
// keeps their focus, selection, scroll positions and open sections.
//
// An old element is kept in place of the new one that matches it, so no element may have its own
// listeners. A control declares its action in its attributes instead. A chart is the exception: the
// old one is given the new one's plot.

/** @typedef {Node | string | false | 0 | null | undefined} Content What is false is left out. */

/**
 * As `element`, with attributes. An attribute that is null or false is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number | boolean | null | undefined>} about A class, or attributes.
 * @param {Content[]} content
 */
function h(tag, about = "", ...content) {
  const made = element(tag, typeof about === "string" ? about : "", ...present(content));
  for (const [name, value] of typeof about === "string" ? [] : Object.entries(about))
    if (value || value === 0 || value === "")
      made.setAttribute(name, value === true ? "" : `${value}`);
  return made;
}

/** @param {Content[]} content */
function present(content) {
  return /** @type {(Node | string)[]} */ (content.filter(Boolean));
}

/**
 * Two elements match if they have the same tag, and the same id or `data-key`.
 * @param {Node} node
 */
function identityOf(node) {
  const key = node instanceof Element ? node.id || node.getAttribute("data-key") : "";
  return `${node.nodeName} ${key ?? ""}`;
}

/**
 * @param {Element} parent
 * @param {Content[]} content
 */
function patch(parent, content) {
  const focused = document.activeElement;
  patchChildren(parent, [...h("div", "", ...content).childNodes]);
  const hasLostFocus = focused !== document.activeElement && focused?.isConnected;
  if (hasLostFocus && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function patchChildren(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const old of parent.childNodes) {
    const twins = spare.get(identityOf(old));
    if (twins) twins.push(old);
    else spare.set(identityOf(old), [old]);
  }
  const kept = wanted.map((node) => {
    const old = spare.get(identityOf(node))?.shift();
    if (old) patchNode(old, node);
    return old ?? node;
  });
  for (const old of [...spare.values()].flat()) old.remove();
  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {Node} old
 * @param {Node} node
 */
function patchNode(old, node) {
  if (!(old instanceof Element && node instanceof Element)) {
    if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
    return;
  }
  const [chart, newChart] = [Chart.of(old), Chart.of(node)];
  if (chart && newChart) return chart.update(newChart.plot);
  // A picture or a frame has its address as its key, so one that matches needs no update.
  if (old.hasAttribute("data-fixed")) return;
  const value =
    node instanceof HTMLSelectElement || node instanceof HTMLInputElement ? node.value : null;
  for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
    const wanted = node.getAttribute(name);
    if (name === "open" || wanted === old.getAttribute(name)) continue;
    if (wanted === null) old.removeAttribute(name);
    else old.setAttribute(name, wanted);
  }
  patchChildren(old, [...node.childNodes]);
  if (old instanceof HTMLSelectElement && old.value !== value) old.value = value ?? "";
}
