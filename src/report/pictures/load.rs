//! Behaviour under load: the distributions of a study, and those of waiting.

use super::study::{histogram, histograms, lettered, ranges, replace_bars, side_by_side};
use crate::render::Page;
use crate::render::picture::Pictures;
use crate::report::study::setting;
use crate::study::load::result::Load;
use crate::study::result::{Sweep, Total};

impl Pictures for Load {
    fn illustrate(&self, page: &mut Page) {
        let waits = self
            .wait_ms
            .iter()
            .filter_map(|wait| histogram("time spent waiting", &wait.spread, Total::Duration));
        replace_bars(page, histograms(&self.study).chain(waits).collect());
    }
}

impl Pictures for Sweep<Load> {
    fn illustrate(&self, page: &mut Page) {
        let studies = lettered(
            self.rows
                .iter()
                .map(|row| (setting(row), &row.result.study)),
        );
        let both = studies.iter().zip(&self.rows);
        let waits =
            both.filter_map(|((name, _), row)| Some((name, &row.result.wait_ms.as_ref()?.spread)));
        let mut figures = side_by_side(&studies);
        figures.push(ranges("time spent waiting", Total::Duration, waits));
        page.lead_with([figures]);
    }
}
