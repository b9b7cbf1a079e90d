// Drives the organisers' puzzle page under Node, and prints its verdict on each answer.
//
// node block_checker.js lambda.js TASK ANSWER [TASK ANSWER ...]

const { readFileSync } = require("node:fs");
const { runInThisContext } = require("node:vm");

/** @typedef {{id?: string, textContent?: string, [property: string]: any}} FakeElement */

/** @type {FakeElement[]} */
const elements = [];

/** @type {() => FakeElement} */
const createElement = () => elements[elements.push({ appendChild() {} }) - 1];

/** @type {(id: string) => FakeElement} */
const getElementById = (id) => elements.find((element) => element.id === id) ?? {};

class Blob {
  text = "";
}

class FileReader {
  result = "";
  onloadend = () => {};

  /** @param {Blob} blob */
  readAsText(blob) {
    this.result = blob.text;
    this.onloadend();
  }
}

/** @type {(id: string, file: string) => void} */
function upload(id, file) {
  const input = getElementById(id);
  input.files = [Object.assign(new Blob(), { text: readFileSync(file, "utf8") })];
  input.onchange({});
}

const [page, ...files] = process.argv.slice(2);
const document = { createElement, getElementById };
const window = { document, setTimeout: (/** @type {() => void} */ action) => action() };
Object.assign(globalThis, { document, window, Blob, FileReader });
createElement().id = "main_section";
runInThisContext(`${readFileSync(page, "utf8")}\npuzzle();`);

const output = getElementById("output");
for (let index = 0; index < files.length; index += 2) {
  output.textContent = "";
  upload("submit_task", files[index]);
  upload("submit_solution", files[index + 1]);
  // A file that cannot be parsed has already left its verdict.
  if (!output.textContent) getElementById("execute_solution").onclick({});
  console.log(output.textContent);
}
