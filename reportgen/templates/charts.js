// Shows a chart's values on hover, tap and keyboard. writers/charts/values.py chose and printed them.
(() => {
  "use strict";
  const words = document.currentScript.dataset;
  const make = (tag, className, ...content) => {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...content);
    return element;
  };
  const tip = make("div", "tip");
  const dot = make("div", "tip-dot");
  tip.setAttribute("role", "status");
  document.body.append(dot, tip);
  let shown = null; // the chart, its values, and the indexes of the series and the stop

  // The explorer's charts change their values.
  function valuesOf(chart) {
    const source = chart.dataset.values;
    if (chart.read?.source !== source) chart.read = { source, values: JSON.parse(source) };
    return chart.read.values;
  }

  function entry({ name, key, colour }, text) {
    const swatch = make("span", `key ${key}`);
    swatch.style.color = colour;
    return make("p", "", swatch, make("span", "", name), " ", make("b", "", text));
  }

  // The stop's own value, and whatever else the chart holds at that place.
  function entries(values, own, [place, , text]) {
    const [x, where] = values.places[place];
    const lines = [make("p", "tip-place", values.x, " ", make("b", "", where))];
    if (values.y && text && !own.is_apart) lines.push(make("p", "tip-place", values.y));
    for (const series of values.series) {
      const there = series.stops.filter(([at]) => at === place);
      if (series === own) lines.push(entry(series, text));
      else if (there.length === 1) lines.push(entry(series, there[0][2]));
    }
    const levels = values.levels.filter(({ span }) => span[0] <= x && x <= span[1]);
    return [...lines, ...levels.map((level) => entry(level, level.text))];
  }

  function show(chart, series, stop) {
    const values = valuesOf(chart);
    const own = values.series[series];
    const [place, y] = own.stops[stop];
    if (!(shown?.values === values && shown.series === series && shown.stop === stop)) {
      tip.replaceChildren(...entries(values, own, own.stops[stop]));
    }
    shown = { chart, values, series, stop };
    const point = new DOMPoint(values.places[place][0], y).matrixTransform(chart.querySelector("svg").getScreenCTM());
    dot.style.cssText = `display:block;left:${point.x + scrollX}px;top:${point.y + scrollY}px;color:${own.colour}`;
    // Above the point, clear of a finger, and inside the window.
    const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
    const above = point.y - tip.offsetHeight - 14;
    tip.style.left = `${scrollX + Math.max(4, Math.min(point.x - tip.offsetWidth / 2, room))}px`;
    tip.style.top = `${scrollY + (above < 0 ? point.y + 14 : above)}px`;
  }

  function hide() {
    shown = null;
    tip.replaceChildren();
    dot.style.display = "none";
  }

  // The series and the stop nearest to a point. Distance across counts for more, as periods need.
  function nearest({ places, series }, x, y, only) {
    let best = { distance: Infinity };
    series.forEach(({ stops }, index) => {
      if (only !== undefined && index !== only) return;
      stops.forEach(([place, height], stop) => {
        const distance = Math.hypot(places[place][0] - x, (height - y) / (places.length > 61 ? 2 : 50));
        if (distance <= best.distance) best = { distance, found: [index, stop] };
      });
    });
    return best.found;
  }

  function follow(event) {
    const chart = event.currentTarget;
    const toChart = chart.querySelector("svg").getScreenCTM().inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toChart);
    show(chart, ...nearest(valuesOf(chart), x, y));
  }

  function step(event) {
    const chart = event.currentTarget;
    if (event.key === "Escape") return hide();
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const values = valuesOf(chart);
    const { series, stop } = shown?.values === values ? shown : { series: 0, stop: 0 };
    const { stops } = values.series[series];
    const last = stops.length - 1;
    // A curve's points may be stored from right to left.
    const way = values.places[stops[0][0]][0] > values.places[stops[last][0]][0] ? -1 : 1;
    const along = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -last, End: last }[event.key];
    const across = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (along !== undefined) {
      show(chart, series, Math.max(0, Math.min(stop + way * along, last)));
    } else if (across) {
      const next = (series + across + values.series.length) % values.series.length;
      show(chart, ...nearest(values, values.places[stops[stop][0]][0], stops[stop][1], next));
    } else return;
    event.preventDefault();
  }

  for (const chart of document.querySelectorAll(".chart[data-values]")) {
    if (!valuesOf(chart).series.length) continue;
    const svg = chart.querySelector("svg");
    // As a label, the title no longer opens a second tip of the browser's own.
    const title = svg.querySelector("title");
    if (title) svg.setAttribute("aria-label", title.textContent);
    title?.remove();
    svg.setAttribute("aria-description", words.keys);
    svg.setAttribute("tabindex", 0);
    chart.addEventListener("pointermove", follow);
    chart.addEventListener("pointerdown", follow);
    chart.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
    chart.addEventListener("keydown", step);
    svg.addEventListener("focus", () => shown?.chart === chart || show(chart, 0, 0));
    svg.addEventListener("blur", () => shown?.chart === chart && hide());
  }
  addEventListener("pointerdown", (event) => event.target.closest(".chart") || hide());
  addEventListener("resize", hide);
})();
