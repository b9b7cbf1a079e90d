// Reads a replay's board by its pixels.

import { boxOf, drawn } from "./browsers.js";

/** @import { Page } from "puppeteer-core" */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * How many pixels of the board, or of a box in the window, are within `tolerance` of this colour.
 * @param {Page} page
 * @param {number[]} rgb
 * @param {{box?: Box, tolerance?: number}} options
 */
export async function pixelsOf(page, rgb, { box, tolerance = 0 } = {}) {
  await drawn(page);
  return page.$eval(
    "canvas",
    (board, [red, green, blue], box, tolerance) => {
      const whole = board.getBoundingClientRect();
      const { x, y, width, height } = box ?? whole;
      const context = new OffscreenCanvas(width, height).getContext("2d");
      if (!context) throw new Error("no canvas");
      context.drawImage(board, Math.round(whole.x - x), Math.round(whole.y - y));
      const { data } = context.getImageData(0, 0, width, height);
      const { abs, max } = Math;
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        const gap = max(abs(data[at] - red), abs(data[at + 1] - green), abs(data[at + 2] - blue));
        if (data[at + 3] === 255 && gap <= tolerance) count++;
      }
      return count;
    },
    rgb,
    box,
    tolerance,
  );
}

/**
 * Where a square's centre is in the window, while the whole board is shown.
 * @param {Page} page
 * @param {[number, number]} size The board's width and height.
 * @param {number} column
 * @param {number} row From the top.
 */
export async function centreOf(page, [width, height], column, row) {
  const box = await boxOf(page, "#board");
  const scale = Math.min((box.width - 32) / width, (box.height - 32) / height, 72);
  return {
    x: box.x + box.width / 2 + (column + 0.5 - width / 2) * scale,
    y: box.y + box.height / 2 + (row + 0.5 - height / 2) * scale,
  };
}

/** @type {(centre: {x: number, y: number}, radius: number) => Box} */
export const around = ({ x, y }, radius) => ({
  x: x - radius,
  y: y - radius,
  width: 2 * radius,
  height: 2 * radius,
});
