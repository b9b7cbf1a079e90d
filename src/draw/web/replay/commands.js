// Binds commands to their buttons and keys.

/** @typedef {{button?: string, keys: string[], run: (event: MouseEvent | KeyboardEvent) => void}} Command */

/** The keys that keep their native meaning in a control that was focused with Tab. */
const NATIVE_KEYS = {
  "button, summary, [type=checkbox]": /^ $/,
  select: /^( |Arrow.*|Home|End)$/,
};

/** @param {Command[]} commands */
function bindCommands(commands) {
  // A click also focuses a control, but must not disable the shortcuts.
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
    const isNative = Object.entries(NATIVE_KEYS).some(
      ([controls, keys]) => focused?.matches(controls) && keys.test(event.key),
    );
    if (isNative && isTabbing) return;
    // A focused check box would still toggle when Space is released.
    if (isNative && focused instanceof HTMLElement) focused.blur();
    event.preventDefault();
    command.run(event);
  });
  for (const { button, run } of commands) {
    if (button) byId(button, HTMLElement).addEventListener("click", run);
  }
}
