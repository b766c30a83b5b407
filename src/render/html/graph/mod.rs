//! A graph, with one of its routes drawn over it. Radio buttons choose which, without a script.

mod geometry;

use super::svg::{legend, round};
use super::{escape, inline};
use crate::render::picture::layout::Pair;
use crate::render::picture::{Graph, Line, Node, Route, Shape};
use crate::render::prose;
use crate::source::text::plural;
use geometry::{Geometry, shown};
use indexmap::IndexMap;

const MARGIN: f64 = 10.0;
/// A graph shrinks no further than this to fit the page; then it scrolls.
const SMALLEST_SCALE: f64 = 0.75;
const LINES: [(Line, &str, &str); 4] = [
    (Line::Always, "solid", "always"),
    (Line::Sometimes, "dashed", "by choice or condition"),
    (Line::Call, "both", "calls, and gets an answer"),
    (Line::Implied, "dotted", "possible, but not declared"),
];

pub(crate) fn draw(graph: &Graph, id: &str) -> String {
    let geometry = Geometry::of(graph);
    let (mut edges, mut captions) = (String::new(), String::new());
    for (edge, curve) in graph.edges.values().zip(&geometry.curves) {
        edges += &format!(
            "<path class=\"{}\" d=\"{}\"/>\n",
            LINES[edge.line as usize].1, curve.path
        );
        captions += &text("caption", &edge.labels.join(", "), curve.label, 4.0);
    }
    let nodes = graph.nodes.iter().zip(&geometry.boxes);
    let nodes: String = nodes.map(|(one, &frame)| node(one, frame)).collect();
    let routes = graph.routes.iter().enumerate();
    let overlay = |(number, route)| overlay(graph, &geometry, route, number);
    let [width, height] = geometry.size.map(|side| (side + 2.0 * MARGIN).ceil());
    let used = LINES
        .iter()
        .filter(|(line, ..)| graph.edges.values().any(|edge| edge.line == *line));
    let drawing = format!(
        "<div class=\"scroll\" tabindex=\"0\">\
         <svg viewBox=\"-{MARGIN} -{MARGIN} {width} {height}\" style=\"max-width:{width}px;min-width:{}px\" \
         role=\"img\" aria-label=\"A graph of {} and {}\">\n<g class=\"edges\">\n{edges}</g>\n{nodes}{}\
         <g class=\"captions\">{captions}</g></svg></div>",
        (width * SMALLEST_SCALE).ceil(),
        plural(graph.nodes.len() as u64, "node"),
        plural(graph.edges.len() as u64, "edge"),
        routes.map(overlay).collect::<String>(),
    );
    format!(
        "<div class=\"graph\" id=\"{id}\">\n{}{}\n{}</div>\n",
        chooser(&graph.routes, id),
        beside_sources(drawing, &graph.routes),
        legend(used.map(|(_, class, meaning)| (format!("rule pointed {class}"), meaning))),
    )
}

/// The chosen route's source lines are shown beside the drawing.
fn beside_sources(drawing: String, routes: &[Route]) -> String {
    let quoted = routes
        .iter()
        .enumerate()
        .filter(|(_, route)| !route.source.is_empty());
    let source = |(number, route): (usize, &Route)| {
        format!(
            "<pre class=\"r{number}\" tabindex=\"0\">{}</pre>\n",
            escape(&route.source)
        )
    };
    match quoted.map(source).collect::<String>() {
        sources if sources.is_empty() => drawing,
        sources => format!("<div class=\"beside\">{drawing}\n{sources}</div>"),
    }
}

/// Draws a label. A shortened label shows its full text on hover.
fn text(class: &str, whole: &str, [x, y]: Pair, below: f64) -> String {
    let (short, y) = (shown(whole), round(y + below, 1));
    let tooltip = match short == whole {
        _ if whole.is_empty() => return String::new(),
        true => String::new(),
        false => format!("<title>{}</title>", escape(whole)),
    };
    format!(
        "<text class=\"{class}\" x=\"{x}\" y=\"{y}\">{tooltip}{}</text>",
        escape(&short)
    )
}

fn rectangle([x, y]: Pair, [width, height]: Pair, radius: f64) -> String {
    let [x, y, width] = [x - width / 2.0, y - height / 2.0, width].map(|value| round(value, 1));
    format!("<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\"/>")
}

fn node(node: &Node, (centre, size): (Pair, Pair)) -> String {
    let (class, radius) = match node.shape {
        Shape::Agent => ("agent", 8.0),
        Shape::Code => ("code", 1.0),
        Shape::Team => ("team", 8.0),
        Shape::Junction => ("junction", size[1] / 2.0),
    };
    let raised = if node.detail.is_empty() { 0.0 } else { 7.0 };
    format!(
        "<g class=\"node {class}\">{}{}{}</g>\n",
        rectangle(centre, size, radius),
        text("label", &node.label, centre, 4.0 - raised),
        text("detail", &node.detail, centre, 13.0),
    )
}

fn tone(route: &Route) -> &'static str {
    if route.is_error { "bad" } else { "warn" }
}

fn chooser(routes: &[Route], id: &str) -> String {
    let (mut rules, mut choices) = (Vec::new(), String::new());
    for (number, route) in routes.iter().enumerate() {
        rules.push(format!(
            "#{id}:has([value=\"{number}\"]:checked) .r{number}"
        ));
        choices += &format!(
            "<label><input type=\"radio\" name=\"{id}\" value=\"{number}\"{}>\
             <span><span class=\"{}\">{}</span> {}</span></label>\n",
            if number == 0 { " checked" } else { "" },
            tone(route),
            escape(&route.label),
            inline(&prose(&route.detail)),
        );
    }
    match routes {
        [] => String::new(),
        _ => format!(
            "<style>{} {{ display: inline; }}</style>\n<fieldset aria-label=\"The path to draw\">\n{choices}</fieldset>\n",
            rules.join(", ")
        ),
    }
}

/// Each edge that a route takes, numbered by when it first does, and a ring round what it is about.
fn overlay(graph: &Graph, geometry: &Geometry, route: &Route, number: usize) -> String {
    let mut times = IndexMap::<usize, usize>::new();
    for edge in route
        .hops
        .iter()
        .filter_map(|ends| graph.edges.get_index_of(ends))
    {
        *times.entry(edge).or_default() += 1;
    }
    let (mut lines, mut badges) = (String::new(), String::new());
    for (order, (&edge, &count)) in (1..).zip(&times) {
        let curve = &geometry.curves[edge];
        let label = if count > 1 {
            format!("{order} ×{count}")
        } else {
            format!("{order}")
        };
        let size = [10.0 + 7.0 * label.chars().count() as f64, 17.0];
        lines += &format!("<path d=\"{}\"/>", curve.path);
        badges += &(rectangle(curve.badge, size, 8.5)
            + text("number", &label, curve.badge, 3.5).as_str());
    }
    for &(centre, size) in route.marked.iter().map(|&node| &geometry.boxes[node]) {
        lines += &rectangle(centre, size.map(|side| side + 7.0), 11.0);
    }
    format!(
        "<g class=\"route r{number} {}\">{lines}<g class=\"order\">{badges}</g></g>\n",
        tone(route)
    )
}
