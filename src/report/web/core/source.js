// Where the views come from: the dashboard's server, or the files of a report.

/** The report's data; null in the dashboard. @type {ReportData | null} */
let report = null;
/** The header that came with the latest view. @type {Header} */
let header = {
  title: "",
  folder: "",
  tasks: 0,
  filter: "",
  against: null,
  made: "",
  notices: [],
  kinds: [],
  steps: [],
};
/** The oldest version of the contest among the views that are loaded. */
let loadedVersion = Number.POSITIVE_INFINITY;
/** The revision of the task whose view is loaded. @type {string | null} */
let loadedRevision = null;

/** @type {Map<string, Promise<Held>>} */
const loaded = new Map();
/** By the address of a task's script. @type {Map<string, Promise<Record<string, Held>>>} */
const taskScripts = new Map();

const NOT_HELD = "This report does not hold that. `runner dashboard` shows every run.";

/** @param {ReportData | null} data */
function useSource(data) {
  report = data;
  if (data) header = data.header;
}

function isServed() {
  return report === null;
}

/**
 * Loads the view that these words name: see `View::named` in views/mod.rs. Its errors are worded
 * for the reader.
 * @template {keyof Views} Name
 * @param {Name} name
 * @param {string[]} rest
 * @returns {Promise<Views[Name]>}
 */
async function load(name, ...rest) {
  const [words, key] = [[name, ...rest], [name, ...rest].join("\0")];
  if (!loaded.has(key)) loaded.set(key, report ? fromFiles(report, words) : fromServer(words));
  const { view, error } = await /** @type {Promise<Held>} */ (loaded.get(key));
  if (!view) throw new Error(error);
  return /** @type {Views[Name]} */ (view);
}

/**
 * Whether a view of the whole contest is available.
 * @param {string[]} words
 */
function isHeld(...words) {
  return !report || Object.hasOwn(report.views, words.join("\0"));
}

function forgetViews() {
  loaded.clear();
  loadedRevision = null;
  loadedVersion = Number.POSITIVE_INFINITY;
}

/**
 * @param {string[]} words
 * @returns {Promise<Held>}
 */
async function fromServer(words) {
  // Only a page's first view makes the server check for changes. The others reuse that reading.
  const route = loaded.size ? "further-view" : "view";
  try {
    const answer = await (
      await fetch(`${route}?${words.map(encodeURIComponent).join("&")}`)
    ).json();
    header = answer.header;
    loadedVersion = Math.min(loadedVersion, answer.version);
    loadedRevision ??= answer.revision;
    return answer;
  } catch {
    loadedVersion = 0;
    return { error: "The dashboard does not answer. Start it again, and open its new address." };
  }
}

/**
 * @param {ReportData} data
 * @param {string[]} words
 * @returns {Promise<Held>}
 */
async function fromFiles({ views, scripts }, words) {
  const isOfATask = ["task", "trial"].includes(words[0]) && Object.hasOwn(scripts, words[1]);
  const all = isOfATask ? await viewsInScript(scripts[words[1]]) : views;
  const held = all[words.join("\0")] ?? { error: NOT_HELD };
  return held.sameAs ? all[held.sameAs] : held;
}

/**
 * A page on disk may load nothing but scripts.
 * @param {string} src
 */
function viewsInScript(src) {
  const views =
    taskScripts.get(src) ??
    new Promise((resolve) => {
      const script = Object.assign(element("script", ""), { src });
      script.addEventListener("load", () => resolve(unpack(script.dataset.packed ?? "")));
      script.addEventListener("error", () => resolve({}));
      document.head.append(script);
    });
  taskScripts.set(src, views);
  return views;
}

// A task's script calls this.
Object.assign(window, {
  receive(/** @type {HTMLScriptElement} */ script, /** @type {string} */ packed) {
    script.dataset.packed = packed;
  },
});
