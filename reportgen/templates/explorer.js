// The threshold explorer. Its counts come from the result; it only divides and draws them.
(() => {
  "use strict";
  const part = (name) => document.getElementById(`explorer-${name}`);
  const { models, beta, costs, words } = JSON.parse(part("data").textContent);
  const slider = part("slider");
  const costFields = [part("false_positive"), part("false_negative")];
  const [typedCut, typedRows] = [part("typed-cut"), part("typed-rows")];
  const SIDE = 120;
  const model = () => models[part("model").selectedIndex];
  // By model's name: the positions that the reader chose by hand. Nothing but Reset discards one.
  const chosen = new Map();

  // A user's copy of an earlier template lacks some of the parts.
  function write(name, text) {
    if (part(name)) part(name).textContent = text;
  }

  const filled = (text, facts) => text.replace(/{(\w+)}/g, (_, name) => facts[name]);

  // As in the charts, the threshold rises to the right. This maps position to slider, and back.
  const mirrored = (step) => (model().flags === "≥" ? model().cuts.length - step : step);
  const labelAt = (position) => (position ? `${model().flags} ${model().cuts[position - 1]}` : words.nothing);

  // Position 0 flags nothing; position n is the n-th cut, strictest first.
  function countsAt(position) {
    const { tp, fp, positives, negatives } = model();
    const caught = position ? tp[position - 1] : 0;
    const alarms = position ? fp[position - 1] : 0;
    const rest = (all, flagged) => (all - flagged > all * 1e-12 ? all - flagged : 0);
    return { tp: caught, fn: rest(positives, caught), fp: alarms, tn: rest(negatives, alarms) };
  }

  const flaggedAt = (position) => (position ? model().tp[position - 1] + model().fp[position - 1] : 0);
  const costAt = (position) => metricsOf(countsAt(position)).cost;
  const typedCosts = () => costFields.map((field) => field.valueAsNumber);
  const isBad = (field) => field.validity.badInput || field.valueAsNumber < 0;

  // Why there is no total cost, or "".
  function costProblem() {
    const [alarm, miss] = typedCosts();
    if (costFields.some(isBad)) return words.bad_cost;
    if (Number.isNaN(alarm + miss)) return words.missing_cost;
    if (alarm + miss === 0) return words.zero_costs;
    return Number.isFinite(alarm * model().negatives + miss * model().positives) ? "" : words.huge_cost;
  }

  // NaN stands for undefined.
  function metricsOf({ tp, fn, fp, tn }) {
    const fScore = (square) => ((1 + square) * tp) / ((1 + square) * tp + fp + square * fn);
    const stated = costProblem() ? null : typedCosts();
    return {
      precision: tp / (tp + fp),
      recall: tp / (tp + fn),
      fpr: fp / (fp + tn),
      f1: fScore(1),
      f_beta: fScore(beta * beta),
      accuracy: (tp + tn) / (tp + fn + fp + tn),
      cost: stated ? fp * stated[0] + fn * stated[1] : NaN,
    };
  }

  // As in the report, only 0 prints as 0 and only 1 as 1.
  function decimal(value) {
    if (Number.isNaN(value)) return words.undefined;
    let digits = 3;
    while (digits < 12 && value % 1 && Number(value.toFixed(digits)) % 1 === 0) digits += 1;
    return value.toFixed(digits);
  }

  function amount(value) {
    if (Number.isNaN(value)) return "–";
    const precision = Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 };
    return value.toLocaleString("en", precision).replace("-", "−");
  }

  function percent(share) {
    const digits = decimal(share).length - "0.00".length;
    return `${(100 * share).toFixed(digits)}%`;
  }

  const CURVES = { pr: ["recall", "precision"], roc: ["fpr", "recall"] };
  const placed = (metrics, [x, y]) => [metrics[x] * SIDE, (1 - metrics[y]) * SIDE];
  const positions = () => [...Array(model().cuts.length + 1).keys()];

  // In the form that charts.js reads.
  function giveValues(chart, all, axes, colour) {
    const known = positions().filter((position) => !Number.isNaN(all[position][axes[1]]));
    const places = known.map((position) => [placed(all[position], axes)[0], decimal(all[position][axes[0]])]);
    const stops = known.map((position, place) => {
      const text = `${decimal(all[position][axes[1]])} (${labelAt(position)})`;
      return [place, placed(all[position], axes)[1], text];
    });
    const series = [{ name: "", key: "solid", colour, stops }];
    chart.dataset.values = JSON.stringify({ x: chart.dataset.x, y: chart.dataset.y, places, series, levels: [] });
  }

  function drawCurves() {
    const colour = part("model").selectedOptions[0].dataset.colour ?? model().colour;
    const all = positions().map((position) => metricsOf(countsAt(position)));
    for (const [name, axes] of Object.entries(CURVES)) {
      const points = all.map((each) => placed(each, axes)).filter(([, y]) => !Number.isNaN(y));
      part(name).setAttribute("points", points.join(" "));
      if (part(`${name}-chart`)) giveValues(part(`${name}-chart`), all, axes, colour);
    }
    const { positives, negatives } = model();
    part("pr-chance").setAttribute("d", `M0 ${(SIDE * negatives) / (positives + negatives)}H${SIDE}`);
    part("roc-chance").setAttribute("d", `M0 ${SIDE}L${SIDE} 0`);
    document.getElementById("explorer").style.setProperty("--model", colour);
  }

  function drawScale() {
    const { cuts, start, is_start_in_use: isInUse } = model();
    slider.max = cuts.length;
    for (const [end, step] of [["left", 0], ["right", cuts.length]]) {
      const position = mirrored(step);
      write(end, position ? `${labelAt(position)} · ${words.most}` : words.nothing);
    }
    write("in-use", isInUse ? words.in_use : "");
    part("in-use")?.style.setProperty("--at", mirrored(start) / cuts.length);
  }

  function showCosts() {
    write("problem", costProblem());
    costFields.forEach((field) => field.setAttribute("aria-invalid", isBad(field)));
    part("cheapest")?.toggleAttribute("disabled", Boolean(costProblem()));
  }

  function showStanding(position) {
    const best = costProblem() ? position : cheapest();
    const saving = costAt(position) - costAt(best);
    const isDearer = saving > costAt(position) * 1e-12;
    const facts = { cut: labelAt(best), cost: amount(costAt(best)), saving: amount(saving) };
    write("standing", costProblem() ? "" : isDearer ? filled(words.not_cheapest, facts) : words.is_cheapest);
    part("standing")?.classList.toggle("dearer", isDearer);
  }

  // The field that the reader is typing in keeps its text.
  function showTyped(position, typing) {
    if (!typedCut) return;
    if (typing !== typedCut) typedCut.value = model().cuts[position - 1] ?? "";
    if (typing !== typedRows) typedRows.value = Number(flaggedAt(position).toPrecision(12));
    write("nearest", "");
  }

  function showCell(name, count, rowTotal) {
    const share = count / rowTotal;
    const depth = share < 0.5 ? Math.sqrt(share) * 0.62 : 0.7 + share * 0.3;
    part(name).textContent = amount(count);
    const { style } = part(name).parentNode;
    style.background = `rgb(${[31, 92, 153].map((blue) => 255 + (blue - 255) * depth)})`;
    style.setProperty("--depth", depth);
    style.color = share < 0.5 ? "#1c2733" : "#fff";
  }

  function show(typing) {
    const position = mirrored(slider.valueAsNumber);
    const counts = countsAt(position);
    const metrics = metricsOf(counts);
    const { cuts, positives, negatives } = model();
    const cut = cuts[position - 1];
    const label = labelAt(position);
    part("cut").textContent = label;
    slider.setAttribute("aria-valuetext", label);
    const flagged = counts.tp + counts.fp;
    write("flagged", `${amount(flagged)} (${percent(flagged / (positives + negatives))})`);
    showCosts();
    showStanding(position);
    showTyped(position, typing);
    showCell("caught", counts.tp, positives);
    showCell("missed", counts.fn, positives);
    showCell("false_alarms", counts.fp, negatives);
    showCell("cleared", counts.tn, negatives);
    for (const reading of document.querySelectorAll("#explorer [data-metric]")) {
      const { metric } = reading.dataset;
      reading.textContent = (metric === "cost" ? amount : decimal)(metrics[metric]);
    }
    for (const reading of document.querySelectorAll("#explorer [data-payoff]")) {
      const total = model().payoffs[reading.dataset.payoff][position];
      reading.textContent = `${amount(total / (positives + negatives))} (${words.total.replace("#", amount(total))})`;
    }
    for (const [name, axes] of Object.entries(CURVES)) {
      const [x, y] = placed(metrics, axes);
      const point = part(`${name}-point`);
      point.style.visibility = Number.isNaN(y) ? "hidden" : "visible";
      point.setAttribute("cx", x);
      point.setAttribute("cy", y || 0);
    }
    part("config").textContent = position ? `threshold: ${cut}` : `# ${words.nothing}`;
    part("copy").textContent = words.copy;
  }

  function cheapest() {
    const totals = positions().map(costAt);
    return totals.indexOf(Math.min(...totals));
  }

  // The reader's own choice comes first, then the reader's costs, then the threshold in use.
  function place() {
    const areCostsOwn = !costProblem() && typedCosts().some((cost, index) => cost !== costs[index]);
    slider.value = mirrored(chosen.get(model().name) ?? (areCostsOwn ? cheapest() : model().start));
  }

  function showModel() {
    drawScale();
    drawCurves();
    place();
    show();
  }

  function followCosts() {
    if (!costProblem() && !chosen.has(model().name)) slider.value = mirrored(cheapest());
    show();
  }

  function choose(position, typing) {
    chosen.set(model().name, position);
    place();
    show(typing);
  }

  // Counts between two stored thresholds are unknown, so both fields go to the stricter, and say so.
  function followCut() {
    const { cuts, flags } = model();
    const typed = typedCut.valueAsNumber;
    if (Number.isNaN(typed)) return;
    const position = cuts.filter((cut) => (flags === "≥" ? cut >= typed : cut <= typed)).length;
    choose(position, typedCut);
    if (cuts[position - 1] !== typed) write("nearest", filled(words.next_cut, { cut: labelAt(position) }));
  }

  function followRows() {
    const typed = typedRows.valueAsNumber;
    if (!(typed >= 0)) return write("nearest", isBad(typedRows) ? words.bad_rows : "");
    const position = positions().findLast((each) => flaggedAt(each) <= typed * (1 + 1e-11));
    choose(position, typedRows);
    const rows = flaggedAt(position);
    if (rows < typed * (1 - 1e-11)) write("nearest", filled(words.next_rows, { rows: amount(rows) }));
  }

  function fillCosts(values) {
    costFields.forEach((field, index) => (field.value = values[index]));
  }

  function reset() {
    chosen.clear();
    fillCosts(costs);
    showModel();
  }

  // A browser would refill the controls on Back and tell no script, so the page keeps its own state.
  function remember() {
    const explorer = {
      name: model().name,
      costs: costFields.map((field) => field.value),
      chosen: [...chosen],
    };
    history.replaceState({ explorer }, "");
  }

  function recall() {
    const left = history.state?.explorer;
    part("model").selectedIndex = Math.max(0, models.findIndex(({ name }) => name === left?.name));
    fillCosts(left?.costs ?? costs);
    left?.chosen.forEach(([name, position]) => chosen.set(name, position));
    showModel();
  }

  // Where the clipboard is out of reach, the line stays selected for the reader to copy.
  function copy() {
    getSelection().selectAllChildren(part("config"));
    navigator.clipboard?.writeText(part("config").textContent).then(
      () => (part("copy").textContent = words.copied),
      () => {},
    );
  }

  slider.addEventListener("input", () => choose(mirrored(slider.valueAsNumber)));
  costFields.forEach((field) => field.addEventListener("input", followCosts));
  typedCut?.addEventListener("input", followCut);
  typedRows?.addEventListener("input", followRows);
  part("model").addEventListener("change", showModel);
  part("cheapest")?.addEventListener("click", () => choose(cheapest()));
  part("reset").addEventListener("click", reset);
  part("copy").addEventListener("click", copy);
  const explorer = document.getElementById("explorer");
  for (const event of ["change", "click"]) explorer.addEventListener(event, remember);
  costFields.forEach((field) => field.addEventListener("input", remember));
  addEventListener("hashchange", remember);
  explorer.querySelectorAll("input, select").forEach((control) => control.setAttribute("autocomplete", "off"));
  recall();
  explorer.hidden = false;
})();
