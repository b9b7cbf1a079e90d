// A judge's pictures are foreign content. Neither an image nor an empty sandbox runs their scripts.

/**
 * @param {string} address
 * @param {string} title
 */
function foreignPicture(address, title) {
  const about = { src: address, loading: "lazy" };
  const shown = address.endsWith(".html")
    ? h("iframe", { sandbox: true, title, ...about })
    : h("img", { loading: "lazy", alt: title, src: address });
  return h("span", { class: "picture", "data-key": address, "data-fixed": true }, shown);
}

/**
 * The dashboard does not know beforehand whether a judge draws an image or a page.
 * @param {EventTarget | null} image One that could not be shown.
 */
function showInAFrame(image) {
  if (!(image instanceof HTMLImageElement) || !image.parentElement?.matches(".picture")) return;
  const frame = h("iframe", { sandbox: true, title: image.alt, src: image.src });
  image.replaceWith(image.closest("td") ? "View" : frame);
}

/**
 * A button that shows the picture at the window's size.
 * @param {string} address
 * @param {string} title
 * @param {Content} content
 */
function pictureButton(address, title, content = foreignPicture(address, title)) {
  const about = { "data-enlarge": address, "data-title": title, class: "bare" };
  return h("button", { ...about, "aria-label": `Enlarge the picture of ${title}` }, content);
}

/**
 * @param {string} address
 * @param {string} title
 */
function enlarge(address, title) {
  byId("viewer-title", HTMLElement).textContent = title;
  byId("viewer-picture", HTMLElement).replaceChildren(foreignPicture(address, title));
  byId("viewer", HTMLDialogElement).showModal();
}

/**
 * An answer's picture, or its thumbnail as a link to its replay. Null if it has neither.
 * @param {AnswerLinks} links
 * @param {string} title
 */
function pictureOf({ picture, thumbnail, replay }, title, isSmall = false) {
  if (picture)
    return pictureButton(picture, title, isSmall && picture.endsWith(".html") ? "View" : undefined);
  if (!thumbnail) return null;
  const alt = `The replay of ${title}`;
  const image = h("img", { loading: "lazy", class: "thumbnail", alt, src: thumbnail });
  return h("a", { href: replay, class: "replay" }, image);
}

/**
 * @param {AnswerLinks} links
 * @param {string} task
 * @param {string} whose
 */
function captionedPicture(links, task, whose) {
  const picture = pictureOf(links, `${task}, ${whose}`);
  return picture && h("figure", { "data-key": whose }, picture, h("figcaption", "quiet", whose));
}
