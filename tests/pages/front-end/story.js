// A day of a heuristic contest, with its dashboard and its report.

import { Contest, HOSTILE, shared } from "../folder.js";

export const SOLVER = `printf '\\033[31mred\\033[0m\\033[2K plain\\n' >&2
echo '[DATA] mode = ${HOSTILE}'$m >&2
echo "found $((n / 2))" >&2; sleep 0.01; echo "found $((n / 2 + 1))" >&2
case $GAIN,$n,$m in 20,900,*) echo no;; 20,*,2) echo $((n / 2 + 1));; *) echo $((n + GAIN)); esac`;

export const story = shared(async () => {
  const contest = Contest.ofNumbers(
    9,
    `goal = "max"\npicture = "vis.html"\nsources = ["solver.sh"]\nprogress = 'found (\\d+)'\nparams.GAIN = 0`,
  );
  // An odd answer gets a page, and no lone SVG.
  contest.write({
    "judge.sh": `read a < $1
svg="<svg xmlns=\\"http://www.w3.org/2000/svg\\" width=\\"900\\" height=\\"900\\"><script>alert(1)</script></svg>"
case $a in *[13579]) svg="<p>drawn $a</p>$svg"; esac
echo "<html><body>$svg</body></html>" > vis.html
echo "Score = $a"`,
  });
  contest.solve("wip", SOLVER);
  contest.solve("wip", `${SOLVER}\n# ${HOSTILE}`, 0, "--set GAIN=10");
  contest.run("--set GAIN=5,30,15");
  contest.solve(HOSTILE, SOLVER, 1, "--set GAIN=20");
  contest.solve("retry", SOLVER, 1, "--set GAIN=20 --only 8.txt");
  const ids = contest.json("history", "run").map(({ id }) => id);
  return { contest, ids, url: await contest.dashboard(), index: contest.report() };
});
