// The report and the dashboard. Their tests share one process, since a browser is slow to start.

import "./front-end/report.js";
import "./front-end/purse.js";
import "./front-end/tuning.js";
import "./front-end/figures.js";
import "./front-end/runs.js";
import "./front-end/task.js";
import "./front-end/live.js";
import "./front-end/foreign.js";
