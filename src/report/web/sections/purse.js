// The purse: what was bought where, and points against coins.

/** @param {Purse} purse */
function purseCard({ coins, spent, gain, next, hasRival, purchases, curve }) {
  const measure = hasRival ? "of margin over the reference" : "to the holder of the best times";
  const sentences = [
    `The purchases for ${counted(purchases.length, "task")} are worth ${figure(gain)} points ${measure}.`,
    next > 0
      ? `The next 10,000 coins would bring ${figure(next)} points more than they cost.`
      : "Among the kept answers, the next 10,000 coins would bring nothing: a run with a larger purse looks for more.",
  ];
  const dots = curve.map(({ coins: x, points: y, isOwn }) => ({
    x,
    y,
    words: `${counted(x, "coin")}: ${figure(y)} points more than they cost`,
    className: isOwn ? "chosen" : "own",
  }));
  const own = dots.find(({ className }) => className === "chosen") ?? dots[0];
  const marker = [0, dots[dots.length - 1].y].map((y) => ({ x: own.x, y }));
  return card(
    { id: "purse", title: `${figure(spent)} of ${counted(coins, "coin")} spent` },
    [],
    h("p", "", sentences.join(" ")),
    legend([
      ["own line", "points gained, less their price"],
      ["chosen line", "this purse"],
    ]),
    chart({
      label: "points gained, less their price, against coins",
      x: { title: "coins" },
      y: {},
      dots,
      lines: [
        { className: "own", spots: dots },
        { className: "chosen", spots: marker },
      ],
      rest: `This purse: ${own.words}`,
    }),
  );
}

/**
 * The table of purchases, with the most points per coin first.
 * @param {Purchase[]} purchases
 */
function purchasesCard(purchases) {
  return tableCard({
    id: "purchases",
    title: "What was bought where",
    rows: sortedBy(purchases, (it) => it.rate, true),
    nameOf: (it) => it.task,
    atFirst: 10,
    columns: [
      taskColumn(),
      { name: "Bought", key: (it) => it.letters, cell: (it) => it.letters },
      numberColumn("Coins", (it) => it.price),
      numberColumn("Time without", (it) => it.without),
      numberColumn("Time", (it) => it.time),
      numberColumn("Points", (it) => it.gain),
      numberColumn(
        "Points a coin",
        (it) => it.rate,
        (rate) => rate.toFixed(2),
      ),
    ],
  });
}
