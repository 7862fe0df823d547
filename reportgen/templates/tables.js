// Lets the reader sort, filter and copy the tables. It reads what they show, and changes no value.
(() => {
  "use strict";
  const words = document.currentScript.dataset;
  const LONG = 11; // rows, from which a table has a filter
  const NUMBER = String.raw`[+−-]?\d[\d,]*(?:\.\d+)?(?:e[+−-]?\d+)?%?`;
  const PLAIN = new RegExp(`^${NUMBER}$`);
  const RANGE = new RegExp(`^(${NUMBER})(?:–|${words.to})(${NUMBER})$`);
  const LEADING = new RegExp(`^[<>≤≥≈( ]*(${NUMBER})`);
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const tidy = (text) => text.replace(/\s+/g, " ").trim();
  const asTyped = (number) => number.replaceAll("−", "-").replace(/^\+|,/g, "");
  const headsOf = (table) => [...[...table.tHead.rows].at(-1).cells];

  // A cell's own text without the sign of its status, then its aside and its second line.
  function partsOf(cell) {
    const own = cell.cloneNode(true);
    const others = [".aside", "small"].map((selector) => {
      const found = [...own.querySelectorAll(selector)];
      found.forEach((each) => each.remove());
      return tidy(found.map((each) => each.textContent).join(" "));
    });
    const text = tidy(own.textContent);
    return [cell.matches(".status") ? text.replace(/^\S /, "") : text, ...others];
  }

  // A row leaves empty the first cells that it shares with the row above, which it may now leave.
  const named = new WeakSet();
  function nameRows(rows) {
    if (!rows.length || named.has(rows[0].parentNode)) return;
    named.add(rows[0].parentNode);
    rows.slice(1).forEach((row, above) => {
      for (const cell of row.cells) {
        const [own, shared] = [cell, rows[above].cells[cell.cellIndex] ?? cell].map((each) => partsOf(each)[0]);
        if (own ? own !== shared : cell.children.length) break;
        if (own) continue;
        cell.textContent = shared;
        cell.classList.add("muted");
      }
    });
  }

  // Sorting

  // A number, a text, or null for what goes last either way, such as "undefined".
  function keyOf(cell, areNumbers) {
    const [text] = partsOf(cell);
    if (!areNumbers) return text || null;
    const number = LEADING.exec(text)?.[1];
    return number ? parseFloat(asTyped(number)) / (number.endsWith("%") ? 100 : 1) : null;
  }

  // Totals and headings stay where they are, and the rows between them are sorted.
  function sorted(rows, column, way) {
    const cells = rows.map((row) => row.cells[column]);
    const isNumber = (cell) => keyOf(cell, true) !== null;
    const isPlain = (cell) => PLAIN.test(partsOf(cell)[0]);
    const areNumbers = cells.some((cell) => cell.matches(".n") && isNumber(cell)) || cells.every(isPlain);
    const keys = new Map(rows.map((row, index) => [row, keyOf(cells[index], areNumbers)]));
    function compare(first, second) {
      const [a, b] = [keys.get(first), keys.get(second)];
      if (a === null || b === null) return (a === null) - (b === null);
      return way * (areNumbers ? a - b : collator.compare(a, b));
    }
    const runs = [[]];
    for (const row of rows) {
      if (row.matches(".fixed")) runs.push([row], []);
      else runs.at(-1).push(row);
    }
    return runs.flatMap((run) => run.sort(compare));
  }

  // Each press goes on: rising, falling, and back to the report's own order.
  function addSorting(table, rows) {
    const heads = headsOf(table);
    heads.forEach((head, column) => {
      if (!head.textContent.trim() || !rows.some((row) => row.cells[column].textContent.trim())) return;
      const button = make("button", { type: "button", className: "sort", title: words.sort });
      // A button can hold no link, so beside one it is only the sign.
      if (head.querySelector("a")) button.setAttribute("aria-label", words.sort);
      else button.append(...head.childNodes);
      head.append(button);
      head.addEventListener("click", (event) => {
        if (event.target.closest("a")) return;
        const order = { ascending: "descending", descending: null, null: "ascending" }[head.getAttribute("aria-sort")];
        heads.forEach((each) => each.removeAttribute("aria-sort"));
        if (order) head.setAttribute("aria-sort", order);
        nameRows(rows);
        table.tBodies[0].append(...(order ? sorted(rows, column, order === "ascending" ? 1 : -1) : rows));
      });
    });
  }

  // Filtering

  function filterFor(rows) {
    const field = make("input", { type: "search", placeholder: words.filter, autocomplete: "off" });
    field.setAttribute("aria-label", words.filter);
    const count = make("output");
    const free = rows.filter((row) => !row.matches(".fixed"));
    function apply() {
      const wanted = tidy(field.value).toLowerCase().split(" ");
      nameRows(rows);
      for (const row of free) {
        const text = [...row.cells].map((cell) => cell.textContent).join("\n").toLowerCase();
        row.hidden = !wanted.every((word) => text.includes(word));
      }
      const shown = free.filter((row) => !row.hidden).length;
      count.value = field.value ? words.count.replace("{shown}", shown).replace("{total}", free.length) : "";
    }
    field.addEventListener("input", apply);
    // A link must find its row.
    addEventListener("click", (event) => {
      const id = event.target.closest("a[href^='#']")?.hash.slice(1);
      if (!free.some((row) => row.hidden && row.contains(document.getElementById(id)))) return;
      field.value = "";
      apply();
    });
    return [field, count];
  }

  // Copying: one value to a cell, as a spreadsheet reads it.

  function fieldsOf(cell) {
    const [text, ...others] = partsOf(cell);
    if (cell.closest(".matrix")) return { value: cell.matches("td") ? asTyped(text.replace("·", "0")) : text };
    const isNumber = cell.matches(".n") || (cell.matches("td") && (PLAIN.test(text) || text === words.nothing));
    if (!isNumber) return { value: text, note: others.filter(Boolean).join("; ") };
    const clean = (part) => (PLAIN.test(part) ? asTyped(part) : part);
    const range = [text, ...others].map((part) => RANGE.exec(part)).find(Boolean);
    const [own, ...notes] = [text, ...others].map((part) => (part === range?.[0] ? "" : clean(part)));
    const ends = range ? { low: asTyped(range[1]), high: asTyped(range[2]) } : {};
    return { value: own === words.nothing ? "" : own, ...ends, note: notes.filter(Boolean).join("; ") };
  }

  // A name must stay text, and not run as a formula or open a quotation.
  function pasted(text) {
    const safe = /^[=+@-]/.test(text) && !PLAIN.test(text) ? `'${text}` : text;
    return safe.startsWith('"') ? `"${safe.replaceAll('"', '""')}"` : safe;
  }

  function asColumns(table, isWanted = () => true) {
    const all = [...table.tBodies[0].rows];
    nameRows(all);
    const rows = all.filter((row) => !row.hidden && isWanted(row)).map((row) => [...row.cells].map(fieldsOf));
    const columns = headsOf(table).flatMap((head, column) => {
      const name = partsOf(head).filter(Boolean).join(" · ");
      return ["value", "low", "high", "note"]
        .filter((field) => rows.some((row) => row[column][field]))
        .map((field) => [field === "value" ? name : tidy(`${name} ${words[field]}`), ...rows.map((row) => row[column][field] ?? "")]);
    });
    return (columns[0] ?? []).map((_, line) => columns.map((column) => pasted(column[line])).join("\t")).join("\n");
  }

  function copyButton(table) {
    const button = make("button", { type: "button", className: "copy", textContent: words.copy });
    button.setAttribute("aria-live", "polite");
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(asColumns(table));
      } catch {
        // A notebook's frame and a page served over plain HTTP may copy only what is selected.
        getSelection().selectAllChildren(table);
        if (!document.execCommand("copy")) return;
      }
      button.textContent = words.copied;
      setTimeout(() => (button.textContent = words.copy), 2000);
    });
    return button;
  }

  // Rows that the reader selects by hand are copied as columns too.
  function copySelected(event) {
    const selection = getSelection();
    const node = selection.rangeCount ? selection.getRangeAt(0).commonAncestorContainer : null;
    const table = node?.closest?.("th, td, table");
    if (!table?.matches(".table > table, .matrix > table")) return;
    const text = asColumns(table, (row) => selection.containsNode(row, true));
    if (!text) return;
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  }

  for (const table of document.querySelectorAll(".table > table, figure .matrix > table")) {
    if (!table.tHead || !table.tBodies.length) continue; // of a user's own template
    const frame = table.parentNode;
    const rows = [...table.tBodies[0].rows];
    const tools = make("div", { className: "tools" });
    if (frame.matches(".table")) {
      const isRegular = rows.every((row) => row.cells.length === headsOf(table).length);
      if (!isRegular) continue;
      if (rows.length > 1 && !frame.matches(".headless")) addSorting(table, rows);
      if (rows.length >= LONG) tools.append(...filterFor(rows));
    }
    tools.append(copyButton(table));
    (frame.previousElementSibling?.matches(".scroll-cue") ? frame.previousElementSibling : frame).before(tools);
  }
  document.addEventListener("copy", copySelected);
})();
