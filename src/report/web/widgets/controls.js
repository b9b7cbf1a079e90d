// Controls and small parts. A control declares in its attributes which of the address's choices it
// changes.

/** @param {Content[]} content */
function small(...content) {
  return h("small", "quiet", ...content);
}

/**
 * @param {string | null | false | undefined} href
 * @param {Content[]} content
 */
function linked(href, ...content) {
  return href ? h("a", { href }, ...content) : h("span", "", ...content);
}

/**
 * @param {{id: string, title: Content, class?: string}} about
 * @param {Content[]} aside Beside the title.
 * @param {Content[]} content
 */
function card(about, aside, ...content) {
  const heading = h("header", "", h("h2", "", about.title), h("div", "controls", ...aside));
  return h("section", { id: about.id, class: `card ${about.class ?? ""}` }, heading, ...content);
}

/**
 * @param {string} id
 * @param {Choices} choices
 * @param {Content} content
 */
function chooser(id, choices, content, isOn = true) {
  const about = { id, class: "slight", "data-choose": JSON.stringify(choices), disabled: !isOn };
  return h("button", about, content);
}

/**
 * The reader's choice of this name if it is among the options, and otherwise the usual one.
 * @param {string} name
 * @param {[value: string, words: string][]} options
 * @param {string} [usual]
 */
function chosenAmong(name, options, usual) {
  const isOffered = (/** @type {unknown} */ wanted) => options.some(([value]) => value === wanted);
  return [chosen(name) || usual, usual].find(isOffered) ?? options[0]?.[0] ?? "";
}

/**
 * A labelled list. Its `name` is that of its choice, and its id. Choosing from it `also` sets others.
 * @param {{name: string, label: string, value: string, also?: Choices}} about
 * @param {[value: string, words: string][]} options
 */
function list({ name, label, value, also }, options) {
  const option = (/** @type {[string, string]} */ [own, words]) =>
    h("option", { value: own, "data-key": own, selected: own === value }, words);
  const about = { id: name, "data-also": also && JSON.stringify(also) };
  return h(
    "label",
    { class: "choice", "data-key": name },
    h("span", "quiet", label),
    h("select", about, ...options.map(option)),
  );
}

/** The list of kinds, where there are several. */
function kindList() {
  const { kinds } = header;
  const about = { name: "kind", label: "Kind", value: chosen("kind") || kinds[0] };
  const also = { run: "", against: "", older: "" };
  return (
    kinds.length > 1 &&
    list(
      { ...about, also },
      kinds.map((kind) => [kind, kind]),
    )
  );
}

/**
 * @param {string} words
 * @param {string} tone
 */
function badge(words, tone = "") {
  return h("span", `badge ${tone}`, words);
}

/**
 * Values by name. Those that differ from `others` are marked.
 * @param {Record<string, string>} values
 * @param {Record<string, string>} others
 */
function settings(values, others = values) {
  return Object.entries(values).flatMap(([name, value]) => [
    h(others[name] === value ? "span" : "mark", "setting", `${name}=${value}`),
    " ",
  ]);
}

/**
 * Figures in a row, each under its name. One without a value is left out.
 * @param {[name: string, value: Content, remark?: Content][]} all
 */
function facts(all) {
  const fact = (/** @type {(typeof all)[number]} */ [name, value, remark]) =>
    value &&
    h("div", { "data-key": name }, h("dt", "", name), h("dd", "", value, remark && small(remark)));
  return h("dl", "facts", ...all.map(fact));
}
