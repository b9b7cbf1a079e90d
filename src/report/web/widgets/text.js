// Text that a solver wrote, and commands to copy.

/** A terminal's sequences: one that sets colours, with its codes, or any other. */
const ESCAPES =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it is for
  /\x1b(?:\[([0-9;]*)m|\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])|[\x00-\x08\x0b-\x1f]/g;

/**
 * A log in its colours, without its other control codes.
 * @param {string} text
 */
function coloured(text) {
  const [parts, style] = [/** @type {Content[]} */ ([]), { colour: "", weight: "" }];
  let from = 0;
  const addUpTo = (/** @type {number} */ end) => {
    const [part, classes] = [text.slice(from, end), joined([style.colour, style.weight], " ")];
    parts.push(part && classes ? h("span", classes, part) : part);
  };
  for (const { 0: sequence, 1: codes, index } of text.matchAll(ESCAPES)) {
    addUpTo(index);
    from = index + sequence.length;
    // The codes after 38 and 48 are a colour's numbers.
    for (const code of codes?.replace(/\b([34])8;(5;\d+|2;\d+;\d+;\d+)/g, "$19").split(";") ?? []) {
      if (!Number(code)) Object.assign(style, { colour: "", weight: "" });
      else if (/^[39]\d$/.test(code)) style.colour = `colour-${code[1]}`;
      else if (/^(0?1|22)$/.test(code)) style.weight = code === "22" ? "" : "bold";
    }
  }
  addUpTo(text.length);
  return parts;
}

/**
 * A section that opens on a log or an answer, or on its end or its start.
 * @param {string} name
 * @param {Excerpt} excerpt
 * @param {{isLog: boolean, isOpen?: boolean}} options
 */
function excerptOf(name, { text, isCut, address, command }, { isLog, isOpen }) {
  const part = isCut && ` (its ${isLog ? "end" : "start"})`;
  const whole = address && h("a", { href: address, target: "_blank" }, "Open as text");
  return h(
    "details",
    { class: isLog ? "log" : "answer", "data-key": name, open: isOpen },
    h("summary", "", name, part && h("span", "quiet", part)),
    h("pre", { tabindex: 0 }, ...(isLog ? coloured(text) : [text])),
    commandLine(whole || "All of it:", command),
  );
}

/** @param {EventTarget | null} opened */
function scrollToTheEnd(opened) {
  const text = opened instanceof Element && opened.matches(".log") && opened.querySelector("pre");
  if (text) text.scrollTo(0, text.scrollHeight);
}

/**
 * A command that one click or tap selects, with a button that copies it.
 * @param {Content} label
 * @param {string} command
 */
function commandLine(label, command) {
  const copy = h("button", "slight copy", "Copy");
  return h("p", "command", h("span", "quiet", label), h("code", "", command), copy);
}

/** @param {HTMLButtonElement} button */
async function copyCommand(button) {
  const code = /** @type {Element} */ (button.previousElementSibling);
  getSelection()?.selectAllChildren(code);
  const copy = async () => navigator.clipboard.writeText(code.textContent ?? "");
  button.textContent = await copy().then(
    () => "Copied",
    () => "Selected",
  );
}
