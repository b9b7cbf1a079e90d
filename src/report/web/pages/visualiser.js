// The contest's own visualiser, in a sandboxed frame. It is sent the task and one answer, and can
// reach nothing else: see dashboard/visualiser.rs.

/** The addresses of the two texts for the frame, and what it has reported. */
const visualised = { texts: /** @type {string[]} */ ([]), missing: new Set() };

/** @returns {Promise<Content[]>} */
async function visualiserPage() {
  const [task, run] = [chosen("task"), chosen("run")];
  const { kept, attempts, input, visualiser } = await load("task", task);
  const answer = (run ? (await load("trial", task, run, chosen("which"))).links : kept).text;
  if (!visualiser || !input)
    throw new Error("`runner dashboard` shows the page that the key `visualiser` names.");
  visualised.texts = answer ? [input, answer] : [];
  /** @type {[string, string][]} */
  const runs = attempts
    .toReversed()
    .map(({ step, result }) => [
      idOf(step),
      joined([labelOf(step), result && resultWords(result)], ": "),
    ]);
  const answers = list({ name: "run", label: "Answer", value: run, also: { which: "" } }, [
    ["", "the kept one"],
    ...runs,
  ]);
  const back = h(
    "a",
    { id: "back", class: "button", href: addressOf("task", { task, run }) },
    "‹ The task",
  );
  const missing = `It asked for ${[...visualised.missing].join(" and ")}. It cannot reach the network: save each file in its folder.`;
  // A better kept answer does not start it again while the reader watches.
  const key = { "data-key": [task, run, chosen("which")].join("\0"), "data-fixed": true };
  const frame = h("iframe", {
    sandbox: "allow-scripts allow-downloads",
    class: "visualiser",
    title: "The contest's visualiser",
    src: visualiser,
    ...key,
  });
  return [
    card(
      { id: "visualiser", title: task },
      [answers, back],
      visualised.missing.size > 0 && h("p", { id: "missing", class: "cause" }, missing),
      answer ? frame : h("p", "quiet empty", "No such answer is stored."),
    ),
  ];
}

/** @param {MessageEvent} message */
async function answerVisualiser({ source, data }) {
  const frame = /** @type {HTMLIFrameElement | null} */ (
    document.querySelector("iframe.visualiser")
  );
  if (!frame?.contentWindow || source !== frame.contentWindow) return;
  if (typeof data?.missing === "string" && visualised.missing.size < 5) {
    visualised.missing.add(data.missing.slice(0, 200));
    render();
  }
  if (!data?.ready) return;
  const texts = await Promise.all(visualised.texts.map(async (it) => (await fetch(it)).text()));
  // A frame without an origin can be addressed in no narrower way.
  frame.contentWindow?.postMessage(texts, "*");
}
