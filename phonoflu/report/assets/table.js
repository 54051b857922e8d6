// The table of measures. Only one page of rows is in the document, so that its size does not matter.

const table = (() => {
  const PAGE = 15;
  const collator = new Intl.Collator("en", {numeric: true});
  const everyone = data.recordings.map((_, index) => index);
  const idColumn = {name: "id", main: true, values: data.recordings.map(recording => recording.id)};
  const columns = [idColumn, ...data.columns];
  const texts = columns.filter(column => !column.measure);
  let order = everyone, page = 0, current = 0, sorted = null, descending = false;

  for (const column of columns) column.whole = column.measure && column.values.every(value => value % 1 === 0);

  function cell(column, index) {
    const value = column.values[index];
    if (column === idColumn) return html("td", {}, html("button", {class: "link"}, value));
    if (!column.measure) return html("td", {title: value}, value);
    const decimals = column.whole ? 0 : Math.abs(value) < 0.1 && value ? 3 : 2;
    return html("td", {class: "number"}, value === null ? "" : value.toFixed(decimals));
  }

  function heading(column) {
    const attributes = {
      class: column.measure ? "number" : undefined,
      title: column.about,
      "aria-sort": column === sorted ? (descending ? "descending" : "ascending") : undefined,
      onclick() {
        descending = column === sorted && !descending;
        sorted = column;
        arrange();
      },
    };
    return html("th", attributes, html("button", {}, column.measure ? spaced(column.name) : column.name));
  }

  function draw() {
    const shown = columns.filter(column => column.main || $("#all-columns").checked);
    const rows = order.slice(page * PAGE, (page + 1) * PAGE).map(index => html(
      "tr", {class: index === current ? "current" : undefined, onclick: () => open(index)},
      shown.map(column => cell(column, index)), html("td", {}, flagTags(data.recordings[index])),
    ));
    $("#table").replaceChildren(
      html("thead", {}, html("tr", {}, shown.map(heading), html("th", {}))), html("tbody", {}, rows));
    const last = Math.min(order.length, (page + 1) * PAGE), at = order.indexOf(current);
    $("#page-label").textContent =
      order.length ? `${grouped(page * PAGE + 1)}–${grouped(last)} of ${grouped(order.length)}` : "No match";
    $("#page-back").disabled = page === 0;
    $("#page-on").disabled = last === order.length;
    $("#previous").disabled = at <= 0;
    $("#next").disabled = at === order.length - 1;
  }

  /** Empty cells come last in either direction, and the user's columns sort as numbers if they hold numbers. */
  function comparer(column) {
    const numbers = column.values.map(value => (value === null || value === "" ? null : Number(value)));
    const numeric = !numbers.some(Number.isNaN), sign = descending ? -1 : 1;
    return (a, b) => (numbers[a] === null) - (numbers[b] === null)
      || sign * (numeric ? numbers[a] - numbers[b] : collator.compare(column.values[a], column.values[b]));
  }

  function arrange() {
    const query = $("#search").value.trim().toLowerCase(), flagged = $("#only-flagged").checked;
    order = everyone.filter(index => (!flagged || data.recordings[index].flags.length)
      && (!query || texts.some(column => column.values[index].toLowerCase().includes(query))));
    if (sorted) order.sort(comparer(sorted));
    page = 0;
    draw();
  }

  function open(index, scroll = true) {
    current = index;
    if (order.includes(index)) page = Math.floor(order.indexOf(index) / PAGE);
    draw();
    viewer.show(data.recordings[index]);
    if (scroll) $("#viewer-title").scrollIntoView({block: "nearest"});
  }

  $("#search").oninput = $("#only-flagged").onchange = arrange;
  $("#all-columns").onchange = draw;
  $("#page-back").onclick = () => { page -= 1; draw(); };
  $("#page-on").onclick = () => { page += 1; draw(); };
  $("#previous").onclick = () => open(order[order.indexOf(current) - 1]);
  $("#next").onclick = () => open(order[order.indexOf(current) + 1]);
  return {open, openId: id => idColumn.values.includes(id) && open(idColumn.values.indexOf(id))};
})();
