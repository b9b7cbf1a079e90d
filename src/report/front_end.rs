//! The one page of the report and the dashboard. Its files are in `web/`.

use crate::draw::page::Page;

/// The page's template. A report embeds its views as the data. The dashboard embeds null, and the
/// page then fetches them.
pub(crate) const FRONT_END: Page = Page {
    body: include_str!("web/page.html"),
    policy: "script-src 'unsafe-inline' file: 'self'; frame-src 'self' file:; connect-src 'self'",
    style: concat!(
        include_str!("web/styles/layout.css"),
        include_str!("web/styles/parts.css"),
        include_str!("web/styles/table.css"),
        include_str!("web/styles/chart.css"),
    ),
    scripts: &[
        include_str!("web/core/words.js"),
        include_str!("web/core/address.js"),
        include_str!("web/core/source.js"),
        include_str!("web/core/place.js"),
        include_str!("web/core/patch.js"),
        include_str!("web/widgets/controls.js"),
        include_str!("web/widgets/figures.js"),
        include_str!("web/widgets/pictures.js"),
        include_str!("web/widgets/text.js"),
        include_str!("web/widgets/search.js"),
        include_str!("web/widgets/table.js"),
        include_str!("web/widgets/scales.js"),
        include_str!("web/widgets/chart.js"),
        include_str!("web/sections/verdict.js"),
        include_str!("web/sections/kept.js"),
        include_str!("web/sections/solvers.js"),
        include_str!("web/sections/purse.js"),
        include_str!("web/sections/live.js"),
        include_str!("web/sections/changes.js"),
        include_str!("web/sections/where.js"),
        include_str!("web/sections/worst.js"),
        include_str!("web/sections/trial.js"),
        include_str!("web/pages/overview.js"),
        include_str!("web/pages/runs.js"),
        include_str!("web/pages/compare.js"),
        include_str!("web/pages/tasks.js"),
        include_str!("web/pages/task.js"),
        include_str!("web/pages/tuning.js"),
        include_str!("web/pages/visualiser.js"),
        include_str!("web/core/updates.js"),
        include_str!("web/core/main.js"),
    ],
};
