// Gives each command its button and its keys.

/** @typedef {{button?: string, keys: string[], act: (event: MouseEvent | KeyboardEvent) => void}} Command */

/** The keys that a control keeps for itself once the Tab key has reached it. */
const OWN_KEYS = {
  "button, summary, [type=checkbox]": /^ $/,
  select: /^( |Arrow.*|Home|End)$/,
};

/** @param {Command[]} commands */
function bindCommands(commands) {
  // The focus that a click leaves behind must not change what a key means.
  let isTabbing = true;
  document.addEventListener("pointerdown", () => {
    isTabbing = false;
  });
  document.addEventListener("keydown", (event) => {
    isTabbing ||= event.key === "Tab";
    const command = commands.find(({ keys }) => keys.includes(event.key.toLowerCase()));
    // Some layouts need AltGr, which also reports Ctrl and Alt, for a bracket.
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (!command || (isShortcut && !event.getModifierState("AltGraph"))) return;
    const focused = document.activeElement;
    const isOwn = Object.entries(OWN_KEYS).some(
      ([controls, keys]) => focused?.matches(controls) && keys.test(event.key),
    );
    if (isOwn && isTabbing) return;
    // A check box would still toggle as Space comes up.
    if (isOwn && focused instanceof HTMLElement) focused.blur();
    event.preventDefault();
    command.act(event);
  });
  for (const { button, act } of commands) {
    if (button) byId(button, HTMLElement).addEventListener("click", act);
  }
}
