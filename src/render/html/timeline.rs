//! A timeline. Time is in percent of the width, so the drawing stretches and its text does not.
//! `timeline.js` adds zoom and selection; without it the whole picture still shows.

use super::svg::{colour, fitted, legend, round, stretched};
use super::{escape, inline};
use crate::render::picture::{Arrow, Entry, Scale, Timeline, Unit, Work};
use serde_json::json;

const MOST_ROWS_IN_A_LANE: usize = 6;
/// With more lanes than this, they are drawn thinner.
const MANY_LANES: usize = 12;
/// With more work than this, none has its label written on it.
const MOST_LABELS: usize = 300;
const CONTEXT_HEIGHT: usize = 96;

struct Drawing<'a> {
    timeline: &'a Timeline,
    time: Scale,
    row_height: usize,
    /// The top of each lane, then the bottom of the last.
    lane_tops: Vec<usize>,
    /// The middle of each piece of work.
    middles: Vec<usize>,
}

pub(crate) fn draw(timeline: &Timeline, id: &str) -> String {
    let drawing = Drawing::new(timeline);
    format!(
        "<div class=\"timeline\">\n<div class=\"toolbar\">{}{CONTROLS}</div>\n\
         <div class=\"viewport\" tabindex=\"-1\"><div class=\"sheet\">\n{}{}{}</div></div>\n{}\
         <script type=\"application/json\">{}</script>\n</div>\n",
        drawing.legend(),
        drawing.axis(),
        drawing.lanes(id),
        drawing.context(),
        inspector(&timeline.entries),
        drawing.data(),
    )
}

const CONTROLS: &str = "<div class=\"zoom scripted\">\
    <button data-zoom=\"0.5\" aria-label=\"Zoom out\">−</button>\
    <button data-zoom=\"2\" aria-label=\"Zoom in\">+</button>\
    <button data-zoom=\"0\">Fit</button></div>";

impl<'a> Drawing<'a> {
    fn new(timeline: &'a Timeline) -> Self {
        let rows = timeline.rows(MOST_ROWS_IN_A_LANE);
        let row_height = if timeline.lanes.len() > MANY_LANES {
            20
        } else {
            36
        };
        let mut row_counts = vec![1; timeline.lanes.len()];
        for (work, row) in timeline.work.iter().zip(&rows) {
            row_counts[work.lane] = row_counts[work.lane].max(row + 1);
        }
        let mut lane_tops = vec![0];
        for (lane, count) in row_counts.into_iter().enumerate() {
            lane_tops.push(lane_tops[lane] + count * row_height);
        }
        let middle =
            |(work, row): (&Work, usize)| lane_tops[work.lane] + row * row_height + row_height / 2;
        let times = timeline.work.iter().flat_map(|work| [work.start, work.end]);
        Self {
            timeline,
            time: Scale::spanning(times.chain([0.0]), Unit::Milliseconds),
            row_height,
            middles: timeline.work.iter().zip(rows).map(middle).collect(),
            lane_tops,
        }
    }

    fn x(&self, time: f64) -> f64 {
        round(self.time.share(time) * 100.0, 4)
    }

    fn half_bar(&self) -> usize {
        self.row_height * 3 / 10
    }

    fn legend(&self) -> String {
        let Timeline { work, arrows, .. } = self.timeline;
        let has_work = |test: fn(&Work) -> bool| work.iter().any(test);
        let has_arrow = |returns| arrows.iter().any(|arrow| arrow.returns == returns);
        let items = [
            (
                has_work(|work| work.sight.is_some()),
                "box c0",
                "model call",
            ),
            (
                has_work(|work| work.sight.is_none()),
                "box step",
                "tool or other step",
            ),
            (
                has_work(|work| work.is_critical),
                "rule critical",
                "critical path",
            ),
            (has_arrow(false), "rule pointed", "handoff"),
            (has_arrow(true), "rule pointed dashed", "answer"),
        ];
        let shown = items.into_iter().filter(|(is_drawn, ..)| *is_drawn);
        legend(shown.map(|(_, class, meaning)| (class, meaning)))
    }

    fn axis(&self) -> String {
        let tick = |time| {
            let (x, label) = (self.x(time), Unit::Milliseconds.write(time));
            format!(
                "<line x1=\"{x}%\" x2=\"{x}%\" y1=\"6\" y2=\"24\"/><text x=\"{x}%\" dx=\"4\" y=\"17\">{label}</text>"
            )
        };
        let (title, ticks) = match self.timeline.untimed {
            true => ("in order", String::new()),
            false => ("time", self.time.ticks().map(tick).collect()),
        };
        format!(
            "<div class=\"band axis\"><div class=\"side\">{title}</div>\
             <svg height=\"24\" aria-hidden=\"true\">{ticks}</svg></div>\n"
        )
    }

    fn lanes(&self, id: &str) -> String {
        let (mut names, mut rules) = (String::new(), String::new());
        for (lane, name) in self.timeline.lanes.iter().enumerate() {
            let (bottom, name) = (self.lane_tops[lane + 1], escape(name));
            let (height, colour) = (bottom - self.lane_tops[lane], colour(lane));
            names += &format!(
                "<div class=\"{colour}\" style=\"line-height:{height}px\" title=\"{name}\">{name}</div>"
            );
            rules += &format!("<line x2=\"100%\" y1=\"{bottom}\" y2=\"{bottom}\"/>");
        }
        let all = || 0..self.timeline.work.len();
        let work: String = all().map(|position| self.work(position, id)).collect();
        let labels: String = all().filter_map(|position| self.label(position)).collect();
        let critical: String = all()
            .filter_map(|position| self.underline(position))
            .collect();
        let arrows: String = self
            .timeline
            .arrows
            .iter()
            .map(|arrow| self.arrow(arrow))
            .collect();
        format!(
            "<div class=\"band lanes\"><div class=\"side\">{names}</div>\n\
             <svg height=\"{}\" role=\"listbox\" tabindex=\"0\" aria-label=\"Calls and steps, in starting order\">\n\
             <g class=\"grid\">{rules}</g>\n<g class=\"work\">\n{work}</g>\n\
             <g class=\"labels\" aria-hidden=\"true\">{labels}</g>\n<g class=\"critical\">{critical}</g>\n\
             <g class=\"arrows\">{arrows}</g>\n<line class=\"cursor\" y2=\"100%\"/></svg></div>\n",
            self.lane_tops.last().unwrap_or(&0),
        )
    }

    /// The attributes of the box that a piece of work fills.
    fn frame(&self, position: usize) -> String {
        let work = &self.timeline.work[position];
        let (x, half) = (self.x(work.start), self.half_bar());
        let width = round((self.x(work.end) - x).max(0.0), 4);
        let (y, height) = (self.middles[position] - half, 2 * half);
        format!("x=\"{x}%\" y=\"{y}\" width=\"{width}%\" height=\"{height}\"")
    }

    /// Draws one piece of work. Work that takes no time is a dot.
    fn work(&self, position: usize, id: &str) -> String {
        let work = &self.timeline.work[position];
        let class = work
            .sight
            .as_ref()
            .map_or("step".into(), |_| colour(work.lane));
        let identity = format!("id=\"{id}-{position}\" role=\"option\" class=\"{class}\"");
        let (x, y) = (self.x(work.start), self.middles[position]);
        match self.x(work.end) > x {
            true => format!("<rect {identity} {}/>\n", self.frame(position)),
            false => format!("<circle {identity} cx=\"{x}%\" cy=\"{y}\" r=\"4.5\"/>\n"),
        }
    }

    fn label(&self, position: usize) -> Option<String> {
        let work = &self.timeline.work[position];
        let has_room =
            self.timeline.work.len() <= MOST_LABELS && self.timeline.lanes.len() <= MANY_LANES;
        has_room.then(|| {
            if work.end <= work.start {
                // The work that follows a dot covers half of it, so its rim is drawn again.
                let (x, y) = (self.x(work.start), self.middles[position]);
                return format!("<circle cx=\"{x}%\" cy=\"{y}\" r=\"4.5\"/>");
            }
            let (frame, label) = (self.frame(position), escape(&fitted(&work.label, 40)));
            format!("<svg {frame}><text x=\"8\" y=\"14\">{label}</text></svg>")
        })
    }

    fn underline(&self, position: usize) -> Option<String> {
        let work = &self.timeline.work[position];
        let y = self.middles[position] + self.half_bar() + 2;
        let (from, to) = (self.x(work.start), self.x(work.end));
        work.is_critical
            .then(|| format!("<line x1=\"{from}%\" x2=\"{to}%\" y1=\"{y}\" y2=\"{y}\"/>"))
    }

    fn arrow(&self, arrow: &Arrow) -> String {
        let (from, to) = (
            &self.timeline.work[arrow.from],
            &self.timeline.work[arrow.to],
        );
        let (y1, middle) = (self.middles[arrow.from], self.middles[arrow.to]);
        let y2 = if y1 < middle {
            middle - self.half_bar()
        } else {
            middle + self.half_bar()
        };
        let (x1, x2) = (self.x(from.end.min(to.start)), self.x(to.start));
        let class = if arrow.returns {
            " class=\"dashed\""
        } else {
            ""
        };
        format!("<line{class} x1=\"{x1}%\" y1=\"{y1}\" x2=\"{x2}%\" y2=\"{y2}\"/>")
    }

    fn tokens(&self) -> Scale {
        let counts = self
            .timeline
            .work
            .iter()
            .filter_map(|work| work.input_tokens);
        Scale::spanning(counts.map(|count| count as f64).chain([0.0]), Unit::Count).rounded()
    }

    /// The input tokens of each call, joined into a line for each lane.
    fn context(&self) -> String {
        let tokens = self.tokens();
        let y = |count| round(100.0 - tokens.share(count) * 100.0, 2);
        let mut lanes = vec![Vec::new(); self.timeline.lanes.len()];
        for work in &self.timeline.work {
            let x = self.x((work.start + work.end) / 2.0);
            lanes[work.lane].extend(
                work.input_tokens
                    .map(|count| format!("{x} {}", y(count as f64))),
            );
        }
        let lanes = lanes
            .iter()
            .enumerate()
            .filter(|(_, points)| !points.is_empty());
        let line = |(lane, points): (usize, &Vec<String>)| {
            let (colour, line, dots) = (colour(lane), points.join("L"), points.join("h0M"));
            format!(
                "<path class=\"{colour}\" d=\"M{line}\"/><path class=\"{colour} dots\" d=\"M{dots}h0\"/>"
            )
        };
        let lines: String = lanes.map(line).collect();
        if lines.is_empty() {
            return "<div class=\"band context\"><div class=\"side\">context</div>\
                    <p class=\"dim\">No call has a known token count.</p></div>\n"
                .into();
        }
        let (mut labels, mut rules) = (String::new(), String::new());
        for count in tokens.ticks() {
            let (y, label) = (y(count), Unit::Count.write_briefly(count));
            labels += &format!("<text x=\"100%\" y=\"{y}%\" dy=\"4\">{label}</text>");
            rules += &format!("<line x2=\"100%\" y1=\"{y}%\" y2=\"{y}%\"/>");
        }
        format!(
            "<div class=\"band context\"><div class=\"side\"><span>context, in tokens</span>\
             <svg height=\"{CONTEXT_HEIGHT}\" aria-hidden=\"true\">{labels}</svg></div>\n\
             <svg height=\"{CONTEXT_HEIGHT}\" role=\"img\" aria-label=\"The input tokens of each call\">\
             <g class=\"grid\">{rules}</g>{}<circle class=\"cursor\" r=\"6\"/></svg></div>\n",
            stretched(&lines)
        )
    }

    /// Returns the script's data. No `<` is left in it, so nothing in it can close its element.
    fn data(&self) -> String {
        let printable = |text: &str| crate::source::text::printable_lines(text).into_owned();
        let row = |work: &Work| {
            let sight = work.sight.as_ref();
            let sight = sight.map(|s| json!([s.extends, s.ranges, s.text_only, s.prompt, s.reply]));
            let (title, facts) = (printable(&work.title), printable(&work.facts));
            json!([
                work.lane,
                work.start,
                work.end,
                work.input_tokens,
                title,
                facts,
                sight
            ])
        };
        let data = json!({
            "time": [self.time.low, self.time.high],
            "untimed": self.timeline.untimed,
            "mostTokens": self.tokens().high,
            "prompts": self.timeline.prompts.iter().map(|text| printable(text)).collect::<Vec<_>>(),
            "work": self.timeline.work.iter().map(row).collect::<Vec<_>>(),
        });
        data.to_string().replace('<', "\\u003c")
    }
}

/// The selected call beside all the messages.
fn inspector(entries: &[Entry]) -> String {
    /// The browser lays out only the groups that are in view.
    const GROUP: usize = 50;
    let message = |(id, entry): (usize, &Entry)| {
        let class = entry.lane.map_or("step".into(), colour);
        let (author, text) = (escape(&entry.author), inline(&entry.text));
        // A name that may not fit is cut short rather than broken, and shows whole on hover.
        let tooltip = if author.len() > 20 {
            format!(" title=\"{author}\"")
        } else {
            String::new()
        };
        format!("<li class=\"{class}\"><i>{id}</i><b{tooltip}>{author}</b><p>{text}</p></li>\n")
    };
    let messages: Vec<String> = entries.iter().enumerate().map(message).collect();
    let group = |messages: &[String]| format!("<ol>\n{}</ol>", messages.concat());
    let pool = match messages.chunks(GROUP).map(group).collect::<String>() {
        none if none.is_empty() => "<p class=\"dim\">This run records no messages.</p>".into(),
        groups => groups,
    };
    format!(
        "<div class=\"inspector\">\n<div class=\"selection scripted\">\
         <div aria-live=\"polite\"><h3></h3><p class=\"facts\"></p><p class=\"sight\"></p></div>\
         <label><input type=\"checkbox\"> Show only what it saw</label>\
         <details open><summary>Prompt</summary><p class=\"prompt\"></p></details></div>\n\
         <div class=\"pool\" tabindex=\"0\" role=\"region\" aria-label=\"Messages\">{pool}</div>\n</div>\n"
    )
}
