// Fills the page.

function showAttention() {
  const LISTED = 100, kinds = new Map();
  data.recordings.forEach((recording, index) => recording.flags.forEach(([kind, why]) => {
    if (!kinds.has(kind)) kinds.set(kind, []);
    kinds.get(kind).push([index, why]);
  }));
  $("#flag-lists").append(...data.unread.map(text => html("p", {class: "notice"}, text)));
  if (!kinds.size) $("#attention").append(html("p", {class: "soft"}, "None: no failures, clipping, heavy noise or outliers."));
  for (const [kind, found] of kinds) {
    const items = found.slice(0, LISTED).map(([index, why]) => html(
      "li", {}, html("button", {class: "link", onclick: () => table.open(index)}, data.recordings[index].id), why));
    if (found.length > LISTED) items.push(html("li", {class: "soft"}, "The table above has the rest."));
    const heading = html("h3", {}, `${kind} (${grouped(found.length)})`);
    $("#flag-lists").append(html("div", {}, heading, html("ul", {class: "flagged"}, items)));
  }
}

function showDistributions() {
  const shown = data.columns.filter(column => column.measure && (column.main || $("#all-measures").checked));
  $("#histograms").replaceChildren(...(data.recordings.length > 1
    ? shown.map(histogram) : [html("p", {class: "soft"}, "There is only one recording.")]));
}

function showAgreement() {
  const row = (tag, cells) => html("tr", {}, cells.map((text, k) => html(tag, {class: k ? "number" : undefined}, text)));
  if (!data.comparisons.length) {
    $("#agreement").append(html("p", {class: "soft"}, "To score a tier against your own, and see the plots here, run ",
      html("code", {}, "phonoflu agree OUT --reference YOUR_TIER --tier filled_pauses")));
  }
  for (const one of data.comparisons) {
    $("#agreement").append(
      html("h3", {}, one.title),
      html("p", {class: "notice"}, one.current ? "" : "The results have changed since. Run 'phonoflu report' to update this."),
      html("p", {class: "soft"}, one.remarks.join(" ")),
      html("div", {class: "plots"}, one.scatters.map(plot => scatter(plot, one.ids)), one.roc ? rocCurve(one.roc) : []),
      html("div", {class: "tables"}, one.sections.map(([title, header, rows]) => html(
        "table", {class: "figures"}, html("caption", {}, title), row("th", header), rows.map(cells => row("td", cells))))),
    );
  }
}

function showMethods() {
  $("#methods-text").append(
    html("p", {}, data.methods), ...data.references.map(text => html("p", {class: "reference"}, text)));
  $("#settings").append(...data.settings.map(pair => html("tr", {}, pair.map(text => html("td", {}, text)))));
  $("#copy-methods").onclick = () => {
    getSelection().selectAllChildren($("#methods-text"));
    navigator.clipboard?.writeText($("#methods-text").innerText).catch(() => {});  // if refused, it is still selected
  };
}

document.title = `${data.title} – phonoflu report`;
$("#title").textContent = data.title;
$("#tiles").append(...data.tiles.map(([value, name]) => html("div", {class: "tile"}, html("b", {}, value), name)));
$("#all-measures").onchange = showDistributions;
if (data.recordings.length) table.open(0, false);
showAttention();
showDistributions();
showAgreement();
showMethods();
