// Small parts that several sections of the report use.

/** @param {string} text */
function small(text) {
  return element("small", "quiet", text);
}

/**
 * @param {string | null} replay
 * @param {Node | string} content
 */
function linked(replay, content) {
  return replay ? Object.assign(element("a", "", content), { href: replay }) : content;
}

/**
 * A cell that bears its heading where a narrow window shows no columns.
 * @param {string} heading
 * @param {string} className
 * @param {(Node | string)[]} content
 */
function labelledCell(heading, className, ...content) {
  const cell = element("td", className, ...content);
  if (cell.textContent) cell.dataset.label = heading;
  return cell;
}

/**
 * A command that one click or tap selects, with a button that copies it.
 * @param {string} label
 * @param {string} command
 */
function commandLine(label, command) {
  const code = element("code", "", command);
  const button = element("button", "slight", "Copy");
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(code);
    const copy = async () => navigator.clipboard.writeText(command);
    button.textContent = await copy().then(
      () => "Copied",
      () => "Selected",
    );
  });
  return element("p", "command", element("span", "quiet", label), " ", code, " ", button);
}

/**
 * A judge's picture is foreign content. Neither an image nor an empty sandbox runs its scripts.
 * @param {Drawing} drawing
 * @param {string} title
 */
function foreignPicture({ address, framed }, title) {
  if (!framed) return Object.assign(new Image(), { loading: "lazy", alt: title, src: address });
  const frame = element("iframe", "");
  frame.setAttribute("sandbox", "");
  return Object.assign(frame, { loading: "lazy", title, src: address });
}

/**
 * A button that shows the picture at the window's size.
 * @param {Drawing} drawing
 * @param {string} title
 * @param {Node | string} content
 */
function pictureButton(drawing, title, content) {
  const button = element("button", typeof content === "string" ? "slight" : "bare", content);
  button.ariaLabel = `Enlarge the picture of ${title}`;
  button.addEventListener("click", () => {
    byId("viewer-title", HTMLElement).textContent = title;
    byId("viewer-picture", HTMLElement).replaceChildren(foreignPicture(drawing, title));
    byId("viewer", HTMLDialogElement).showModal();
  });
  return button;
}
