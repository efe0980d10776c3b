"use strict";
// The errors stay in columns, and only one page of them at a time becomes elements.
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
let chosen = [];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children); // Strings become text nodes, never markup.
  return made;
}

const excerpt = (i) => data.text.slice(data.before[i], data.after[i]);
const sides = (i) =>
  ["gold", "predicted"]
    .filter((side) => data[`${side}Label`][i] >= 0)
    .map((side) => ({
      side,
      start: data[`${side}Start`][i],
      end: data[`${side}End`][i],
      label: data.labels[data[`${side}Label`][i]],
    }));

function highlighted(text, spans) {
  const cuts = [...new Set(spans.flatMap((span) => [span.start, span.end]))].sort((a, b) => a - b);
  const marks = cuts.slice(1).map((end, n) => {
    const over = spans.filter((span) => span.start < end && end <= span.end);
    return element("span", over.map((span) => span.side).join(" "), text.slice(cuts[n], end));
  });
  let [before, after] = [text.slice(0, cuts[0]), text.slice(cuts.at(-1))];
  if (before.length >= data.context) before = before.replace(/^(\S{0,20}\s)?/, "… ");
  if (after.length >= data.context) after = after.replace(/(\s\S{0,20})?$/, " …");
  return Object.assign(element("div", "excerpt", before, ...marks, after), { dir: "auto" });
}

function item(i) {
  const spans = sides(i);
  const heading = element(
    "div",
    "note",
    element("b", "", data.kinds[data.kind[i]]),
    ...spans.map((span) => element("span", span.side, `${span.side} ${span.label}`)),
    data.confidence[i] < 0 ? "" : `confidence ${(data.confidence[i] / 100).toFixed(2)}`,
    element("span", "where", `document ${data.ids[data.document[i]]}, ${data.unit} ${data.place[i]}`),
  );
  return element("li", "", heading, highlighted(excerpt(i), spans));
}

function showMore() {
  const list = byId("list");
  list.append(...chosen.slice(list.children.length, list.children.length + PAGE).map(item));
  const [shown, all] = [list.children.length, chosen.length].map((n) => n.toLocaleString("en"));
  byId("count").textContent = chosen.length ? `Showing ${shown} of ${all}.` : "No errors to show.";
  byId("more").hidden = shown === all;
}

function filter() {
  const [kind, label, predicted] = ["kind", "label", "predicted"].map((id) => byId(id).value);
  const search = byId("search").value.toLowerCase();
  const holds = (i) => (span) => excerpt(i).slice(span.start, span.end).toLowerCase().includes(search);
  chosen = [...data.kind.keys()].filter(
    (i) =>
      (!kind || data.kinds[data.kind[i]] === kind) &&
      (!label || data.goldLabel[i] === +label || data.predictedLabel[i] === +label) &&
      (!predicted || data.predictedLabel[i] === +predicted) &&
      (!search || sides(i).some(holds(i))),
  );
  if (byId("confident")?.checked) chosen.sort((a, b) => data.confidence[b] - data.confidence[a]);
  byId("list").replaceChildren();
  showMore();
}

byId("confusion").addEventListener("click", ({ target }) => {
  if (!target.dataset.kind) return;
  for (const id of ["kind", "label", "predicted"]) byId(id).value = target.dataset[id];
  byId("search").value = "";
  filter();
});
for (const type of ["input", "change"]) byId("filters").addEventListener(type, filter);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", showMore);
filter();
