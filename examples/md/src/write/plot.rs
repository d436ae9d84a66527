//! An SVG plot of the energies.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::table::Row;

const PANEL: (u32, u32) = (800, 220);

/// One panel each for the kinetic, potential and total energy. On one axis the total's drift, which
/// is what shows whether the time step is short enough, could not be seen.
pub fn svg(rows: &[Row]) -> Result<String> {
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, (PANEL.0, 3 * PANEL.1)).into_drawing_area();
        page.fill(&WHITE)?;
        let areas = page.split_evenly((3, 1));
        panel(&areas[0], "Kinetic", RGBColor(213, 94, 0), rows, |row| row.kinetic)?;
        panel(&areas[1], "Potential", RGBColor(0, 114, 178), rows, |row| row.potential)?;
        panel(&areas[2], "Total", BLACK, rows, |row| row.total)?;
        page.present()?;
    }
    Ok(svg)
}

fn panel(
    area: &DrawingArea<SVGBackend, Shift>,
    name: &str,
    colour: RGBColor,
    rows: &[Row],
    energy: fn(&Row) -> f64,
) -> Result<()> {
    let low = rows.iter().map(energy).reduce(f64::min).unwrap_or(0.0);
    let high = rows.iter().map(energy).reduce(f64::max).unwrap_or(0.0);
    let margin = match ((high - low) / 20.0).max(high.abs() * 1e-8) {
        0.0 => 1.0,
        margin => margin,
    };
    // Enough digits to tell the labels apart.
    let (step, size) =
        (margin.log10().floor(), (low.abs().max(high.abs()) + margin).log10().floor());
    let label = |value: &f64| match size {
        -3.0..6.0 => format!("{value:.*}", -step as usize),
        _ => format!("{value:.*e}", (size - step) as usize),
    };
    let last_step = rows.last().map_or(0, |row| row.step).max(1);

    let mut chart = ChartBuilder::on(area)
        .caption(format!("{name} energy per atom"), ("sans-serif", 20))
        .margin(8)
        .margin_right(32)
        .x_label_area_size(38)
        .y_label_area_size(110)
        .build_cartesian_2d(0..last_step, low - margin..high + margin)?;
    chart
        .configure_mesh()
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.1))
        .label_style(("sans-serif", 15))
        .x_desc("step")
        .y_labels(6)
        .y_label_formatter(&label)
        .draw()?;
    let points = rows.iter().map(|row| (row.step, energy(row)));
    let dot = if rows.len() <= 50 { 2 } else { 0 };
    chart.draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(dot))?;
    Ok(())
}
