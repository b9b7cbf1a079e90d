// Finds names by words and wildcards.

/** @param {string} text */
function folded(text) {
  return text.normalize("NFC").toLowerCase();
}

/**
 * Whether a name holds a word, in which `*` and `?` stand for any letters and any one.
 * @param {string} word
 * @returns {(name: string) => boolean}
 */
function matcherFor(word) {
  const patternOf = (/** @type {string} */ part) =>
    new RegExp(part.replace(/[\\^$.+()[\]{}|]/g, "\\$&").replaceAll("?", "."), "gsu");
  const parts = word.split("*").map(patternOf);
  return (name) => {
    let from = 0;
    return parts.every((part) => {
      part.lastIndex = from;
      const isFound = part.test(name);
      from = part.lastIndex;
      return isFound;
    });
  };
}

/**
 * Whether a name holds each word of a search.
 * @param {string} search
 */
function searchFor(search) {
  const matchers = folded(search).split(/\s+/).map(matcherFor);
  return (/** @type {string} */ name) => matchers.every((matches) => matches(folded(name)));
}
