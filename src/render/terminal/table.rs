//! Fits a table to the width. Cells are wrapped here, where their styles are known, and
//! `comfy-table` lines them up.

use super::Screen;
use super::wrap::Printable;
use crate::render::{Align, Style, Table};
use comfy_table::{CellAlignment, ColumnConstraint, Width};

pub(super) const GAP: usize = 2;
/// A word is kept whole up to the first of these lengths that lets the table fit.
const WHOLE_WORDS: [usize; 3] = [32, 20, 12];
/// Wrapped text is unreadable in a narrower column.
const NARROWEST: usize = 8;
/// Lines that are laid out at a time, which bounds the memory that a long table needs.
const BATCH: usize = 1024;

type Row = Vec<Printable>;

pub(super) fn draw(screen: &mut Screen, table: &Table) {
    let header: Option<Row> = table.has_header().then(|| {
        table
            .columns
            .iter()
            .map(|column| Printable::new(&column.header, Style::Strong))
            .collect()
    });
    let rows: Vec<Row> = table
        .rows
        .iter()
        .map(|row| {
            row.iter()
                .map(|cell| Printable::new(cell, Style::Plain))
                .collect()
        })
        .collect();
    let Some(widths) = column_widths(
        header.iter().chain(&rows),
        table.columns.len(),
        screen.width,
    ) else {
        return draw_as_records(screen, table);
    };
    if let Some(header) = header {
        draw_rows(screen, table, &widths, &[header]);
        let rules: Vec<String> = widths.iter().map(|&width| "─".repeat(width)).collect();
        screen.paint(&rules.join(&" ".repeat(GAP)), Style::Dim);
        screen.end_line();
    }
    for batch in rows.chunks(BATCH) {
        draw_rows(screen, table, &widths, batch);
    }
}

/// Narrow columns get all they need, and the wide ones share the rest. `None` if nothing fits.
fn column_widths<'a>(
    rows: impl Iterator<Item = &'a Row>,
    count: usize,
    total: usize,
) -> Option<Vec<usize>> {
    let room = total.checked_sub(GAP * count.saturating_sub(1))?;
    let (mut wanted, mut words) = (vec![1; count], vec![NARROWEST; count]);
    for row in rows {
        for (index, cell) in row.iter().take(count).enumerate() {
            wanted[index] = wanted[index].max(cell.width());
            words[index] = words[index].max(cell.longest_word());
        }
    }
    let least = |longest: usize| -> Vec<usize> {
        wanted
            .iter()
            .zip(&words)
            .map(|(&wanted, &word)| wanted.min(word).min(longest))
            .collect()
    };
    let mut widths = WHOLE_WORDS
        .into_iter()
        .map(least)
        .find(|widths| widths.iter().sum::<usize>() <= room)?;
    for _ in widths.iter().sum()..room {
        let cramped = (0..count).filter(|&index| widths[index] < wanted[index]);
        let Some(narrowest) = cramped.min_by_key(|&index| widths[index]) else {
            break;
        };
        widths[narrowest] += 1;
    }
    Some(widths)
}

fn draw_rows(screen: &mut Screen, table: &Table, widths: &[usize], rows: &[Row]) {
    let lines: Vec<Row> = rows
        .iter()
        .flat_map(|row| wrapped_lines(row, widths))
        .collect();
    let mut grid = comfy_table::Table::new();
    grid.load_style(comfy_table::presets::NOTHING);
    grid.add_rows(
        lines
            .iter()
            .map(|line| line.iter().map(|cell| cell.text.as_str())),
    );
    for ((column, &width), described) in grid.column_iter_mut().zip(widths).zip(&table.columns) {
        column.set_padding((0, GAP as u16));
        column.set_constraint(ColumnConstraint::Absolute(Width::Fixed(
            (width + GAP) as u16,
        )));
        if described.align == Align::Right {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    for (laid_out, cells) in grid.lines().zip(&lines) {
        restyle(screen, &laid_out, cells);
    }
}

/// A row as lines of one-line cells.
fn wrapped_lines(row: &Row, widths: &[usize]) -> Vec<Row> {
    let mut cells: Vec<_> = row
        .iter()
        .zip(widths)
        .map(|(cell, &width)| cell.wrap(width).into_iter())
        .collect();
    let height = cells.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
    (0..height)
        .map(|_| {
            cells
                .iter_mut()
                .map(|cell| cell.next().unwrap_or_default())
                .collect()
        })
        .collect()
}

/// Prints a laid-out line with the styles of its cells, which only spaces separate.
fn restyle(screen: &mut Screen, mut line: &str, cells: &[Printable]) {
    for cell in cells.iter().filter(|_| screen.color).collect::<Vec<_>>() {
        if let Some((padding, rest)) = line.split_once(&cell.text) {
            screen.out += padding;
            screen.styled(cell);
            line = rest;
        }
    }
    screen.out += line;
    screen.end_line();
}

/// Where the columns cannot stand side by side, each row becomes a list of fields.
fn draw_as_records(screen: &mut Screen, table: &Table) {
    for (index, row) in table.rows.iter().enumerate() {
        if index > 0 {
            screen.end_line();
        }
        let labels = table.columns.iter().map(|column| &column.header);
        let fields: Vec<_> = labels
            .zip(row)
            .filter(|(_, cell)| !cell.is_empty())
            .collect();
        screen.fields(&fields);
    }
}
