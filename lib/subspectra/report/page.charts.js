// Draws the charts that charts.py describes, each when it comes near the screen.

const BAND_OPACITY = { few: 0.18, many: 0.07, isolated: 0.25 };
const FADED = "#d5dae1";
const MAX_LEGEND_ENTRIES = 24;
const MAX_WRITTEN_CELLS = 20;

const chartLibrary = remembered(async (id) => {
  document.head.append(element("script", { textContent: await unpacked(id).text() }));
  return window.Plotly;
});
const chartsOf = remembered((id) => unpacked(id).json());

// Plotly reads tags and entities in any text that it is given.
const literal = (text) =>
  String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shortened = (text, most) => literal(text.length > most ? `${text.slice(0, most - 1)}…` : text);

// An outline around each unbroken stretch of a line.
function band({ x, y, spread }) {
  const outline = { x: [], y: [] };
  let stretch = [];
  for (let at = 0; at <= x.length; at++) {
    if (at < x.length && y[at] !== null) {
      stretch.push(at);
      continue;
    }
    const back = [...stretch].reverse();
    outline.x.push(...stretch.map((i) => x[i]), ...back.map((i) => x[i]), null);
    outline.y.push(...stretch.map((i) => y[i] + spread[i]), ...back.map((i) => y[i] - spread[i]), null);
    stretch = [];
  }
  return outline;
}

function seriesTraces(series, isolated, crowded) {
  const { x, y, style, spread } = series;
  const chosen = series.cluster === isolated;
  if (series.only_isolated && !chosen) return [];
  const faded = isolated && series.cluster && !chosen;
  const color = faded ? FADED : series.colour;
  const name = literal(series.name);
  if (style === "bars") {
    const text = y.map((value) => value.toFixed(2));
    const hovertext = x.map(literal);
    return [{ type: "bar", orientation: "h", x: y, text, hovertext, hoverinfo: "text+x", marker: { color } }];
  }
  const marked = style === "marked" || (style === "dashed" && !series.cluster);
  // A band between two gaps would be a line of no length.
  const lone = y.map((_, at) => (y[at - 1] ?? null) === null && (y[at + 1] ?? null) === null);
  const size = { points: 5, mark: 13 }[style] ?? (marked ? 6 : lone.map((is) => (is ? 4 : 0)));
  const trace = {
    x: x.map((value) => (typeof value === "string" ? literal(value) : value)),
    y,
    name,
    mode: style === "points" || style === "mark" ? "markers" : marked || lone.includes(true) ? "lines+markers" : "lines",
    line: { color, width: chosen ? 2.2 : 1.5, dash: style === "dashed" ? "dash" : "solid" },
    marker: { color, size, opacity: 1, line: { width: 0 } },
    text: series.texts?.map((id) => `${name}: ${literal(id)}`) ?? name,
    hoverinfo: style === "points" ? "text" : "text+x+y",
    // Tables beside the charts name the clusters and classes.
    showlegend: (!series.cluster && style !== "points") || series.only_isolated,
    zorder: chosen ? 1 : 0,
  };
  if (!spread || faded) return [trace];
  if (marked) return [{ ...trace, error_y: { array: spread, color, thickness: 1, width: 3 } }];
  const opacity = BAND_OPACITY[chosen ? "isolated" : crowded ? "many" : "few"];
  const fillcolor = `rgba(${channels(color)},${opacity})`;
  return [{ ...band(series), mode: "none", fill: "toself", fillcolor, hoverinfo: "skip", showlegend: false }, trace];
}

// Names as many places as `length` pixels have room for, each in at most `most` characters.
function namedAxis(names, length, most, edges) {
  const places = names.map((_, at) => (edges ? (edges[at] + edges[at + 1]) / 2 - 0.5 : at));
  const room = (14 * (edges ? edges.at(-1) : names.length)) / length;
  let last = -Infinity;
  const kept = places.flatMap((place, at) => (place - last >= room ? ((last = place), [at]) : []));
  return { tickvals: kept.map((at) => places[at]), ticktext: kept.map((at) => shortened(names[at], most)), showgrid: false };
}

function heatTrace(heat, cellWidth) {
  const colours = document.body.dataset.heat.split(" ");
  const trace = {
    type: "heatmap",
    z: heat.values,
    zmin: 0,
    zmax: 1,
    colorscale: colours.map((colour, at) => [at / (colours.length - 1), colour]),
    showscale: false,
    hoverinfo: "skip",
  };
  if (!heat.texts) return trace;
  const hovertext = heat.texts.map((row, r) =>
    row.map((text, c) => `${literal(heat.rows[r])} / ${literal(heat.cols[c])}: ${text || 0}`),
  );
  const written = heat.cols.length <= MAX_WRITTEN_CELLS && cellWidth >= 24;
  const textfont = { size: cellWidth < 40 ? 9 : 12 };
  return { ...trace, text: heat.texts, hovertext, hoverinfo: "text", texttemplate: written ? "%{text}" : "", textfont };
}

function plotOf(chart, isolated, width) {
  const axis = (label, log) => ({
    title: { text: literal(label), standoff: 6 },
    automargin: true,
    zeroline: false,
    gridcolor: "#e9edf2",
    ...(log && { type: "log", exponentformat: "e", minorloglabels: "complete" }),
  });
  const layout = {
    height: 336,
    margin: { l: 10, r: 10, t: 30, b: 10 },
    font: { family: "system-ui, sans-serif", size: 12, color: "#1c2430" },
    xaxis: axis(chart.x_label, chart.log_x),
    yaxis: axis(chart.y_label, chart.log_y),
    hovermode: "closest",
    showlegend: false,
    legend: { orientation: "h", x: 0, y: 0, yref: "container", yanchor: "bottom", font: { size: 11 } },
    // A finger on a chart must still scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
  };
  const most = Math.round(width / 20);
  if (chart.heat) {
    const { rows, cols, edges } = chart.heat;
    layout.height = edges ? Math.min(width, 440) : Math.max(260, Math.min(130 + 24 * rows.length, 560));
    const frame = { showline: true, mirror: true, linecolor: "#aab2bf", constrain: "domain" };
    Object.assign(layout.xaxis, namedAxis(cols, Math.min(width, edges ? 340 : width) - 80, most, edges), frame);
    Object.assign(layout.yaxis, namedAxis(rows, layout.height - 80, most, edges), frame, { autorange: "reversed" });
    if (edges) layout.yaxis.scaleanchor = "x";
    return { data: [heatTrace(chart.heat, (width - 100) / cols.length)], layout };
  }
  const data = chart.series.flatMap((series) => seriesTraces(series, isolated, chart.series.length > 7));
  const [first] = chart.series;
  if (first?.style === "bars") {
    layout.height = 90 + 28 * first.y.length;
    Object.assign(layout.yaxis, namedAxis(first.x, layout.height, most), { autorange: "reversed", ticklabelstandoff: 6 });
  } else if (first?.style === "points") {
    layout.xaxis.showticklabels = layout.yaxis.showticklabels = false;
    layout.height = 400;
  } else if (typeof first?.x[0] === "string") {
    layout.xaxis.type = "category";
  } else if ((chart.whole_x || chart.log_x) && first.x.length <= 12) {
    layout.xaxis.tickvals = first.x.filter((value) => value !== null);
    layout.xaxis.ticktext = layout.xaxis.tickvals.map(String);
  }
  const listed = data.filter((trace) => trace.showlegend).length;
  layout.showlegend = chart.legend && listed > 0 && listed <= MAX_LEGEND_ENTRIES;
  return { data, layout };
}

async function drawChart(box) {
  const owner = box.closest("[data-charts]");
  const [Plotly, charts] = await Promise.all([
    chartLibrary(document.body.dataset.library),
    chartsOf(owner.dataset.charts),
  ]);
  if (!box.clientWidth) return;
  const chart = charts[box.dataset.chart];
  const isolated = owner.isolation?.of === "labels" ? owner.isolation.place : 0;
  const { data, layout } = plotOf(chart, isolated, box.clientWidth);
  box.style.height = `${layout.height}px`;
  await Plotly.react(box, data, { ...layout, width: box.clientWidth, uirevision: "kept" }, {
    displaylogo: false,
    modeBarButtons: [["toImage", "resetScale2d"]],
    toImageButtonOptions: { format: "svg", filename: chart.name },
  });
  box.dataset.width = box.clientWidth;
}

function watchCharts() {
  const resized = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const { width } = target.dataset;
      if (width && target.clientWidth && Number(width) !== target.clientWidth) drawChart(target);
    }
  });
  const near = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting && !target.dataset.width) drawChart(target).then(() => resized.observe(target));
      }
    },
    { rootMargin: "1500px" },
  );
  all(".chart").forEach((box) => near.observe(box));
}
