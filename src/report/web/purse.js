// The purse: what was bought where, and points against coins.

/**
 * @param {Purse} purse
 * @param {TaskRow[]} rows
 */
function purseSection(purse, rows) {
  const { coins, spent, gain, next, hasRival, purchases, curve } = purse;
  const headline = `${figure(spent)} of ${counted(coins, "coin")} spent`;
  const measure = hasRival ? "of margin over the reference" : "to the holder of the best times";
  const facts = [
    `The purchases for ${counted(purchases.length, "task")} are worth ${figure(gain)} points ${measure}.`,
    next > 0
      ? `The next 10,000 coins would bring ${figure(next)} points more than they cost.`
      : "Among the kept answers, the next 10,000 coins would bring nothing: a run with a larger purse looks for more.",
  ];
  const dots = curve.map(({ coins: x, points: y, isOwn }) => ({
    x,
    y,
    words: `${counted(x, "coin")}: ${figure(y)} points more than they cost`,
    className: isOwn ? "better" : "",
  }));
  const own = dots.find(({ className }) => className) ?? dots[0];
  const marker = [0, dots[dots.length - 1].y].map((y) => ({ x: own.x, y }));
  const chart = new Chart({
    label: "points gained, less their price, against coins",
    x: { title: "coins" },
    y: {},
    dots,
    lines: [
      { className: "mean", spots: dots },
      { className: "chosen", spots: marker },
    ],
    rest: `This purse: ${own.words}`,
  });
  const keys = legend([
    ["mean", "points gained, less their price"],
    ["chosen", "this purse"],
  ]);
  const words = [element("h2", "", headline), element("p", "", facts.join(" "))];
  const card = element("article", "card", ...words, keys, chart.node);
  const section = element("section", "stack", card, purchaseList(purchases, rows));
  return Object.assign(section, { id: "purse" });
}

/**
 * The best bargains first.
 * @param {Purchase[]} purchases
 * @param {TaskRow[]} rows
 */
function purchaseList(purchases, rows) {
  const replays = new Map(rows.map((row) => [row.task, row.replay]));
  const rate = (/** @type {Purchase} */ { gain, price }) => (gain ?? 0) / price;
  const headings = ["Bought", "Coins", "Time without", "Time", "Points"];
  const body = purchases
    .toSorted((one, other) => rate(other) - rate(one))
    .map(({ task, letters, price, without, time, gain }) => {
      const figures = [price, without, time, gain].map((it) => (it === null ? "" : figure(it)));
      const cells = [letters, ...figures].map((it, at) => labelledCell(headings[at], "number", it));
      const name = element("td", "name", linked(replays.get(task) ?? null, task));
      return element("tr", "", name, ...cells);
    });
  const heads = headings.map((heading) => element("th", "number", heading));
  const head = element("thead", "", element("tr", "", element("th", "name", "Task"), ...heads));
  const table = element("table", "", head, element("tbody", "", ...body));
  const summary = element("summary", "", element("h2", "", "What was bought where"));
  const list = element("details", "", summary, element("div", "scroller", table));
  return Object.assign(list, { open: purchases.length <= 20, hidden: purchases.length === 0 });
}
