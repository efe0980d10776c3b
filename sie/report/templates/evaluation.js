"use strict";
// Only one page of groups at a time becomes elements, and of each group only its first case.
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const counted = (number) => number.toLocaleString("en");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children); // Strings become text nodes, never markup.
  return made;
}

function shownCase([excerpt, where, remark]) {
  const text = element("div", "excerpt");
  text.innerHTML = excerpt; // Escaped by sie.support.highlight.
  const about = element("div", "note", element("div", "remark", remark), element("div", "where", where));
  return element("div", "case", text, about);
}

function item(group, cases) {
  const sides = ["gold", "predicted"].filter((side) => group[side]);
  const named = (side) => [element("bdi", side, group[side][0]), element("bdi", "note", group[side][1])];
  const times = cases.length > 1 ? element("span", "times", `${counted(cases.length)} times`) : "";
  const heading = element("div", "heading", element("b", "", group.kind), ...sides.flatMap(named), times);
  const made = element("li", "", heading, shownCase(cases[0]));
  if (cases.length > 1) {
    const more = element("button", "others", "Show the others");
    let shown = 1;
    more.addEventListener("click", () => {
      more.before(...cases.slice(shown, (shown += PAGE)).map(shownCase));
      more.hidden = shown >= cases.length;
    });
    made.append(more);
  }
  return made;
}

const surest = (cases) => cases.reduce((most, one) => Math.max(most, one[3]), -1);

// Drives the form, the list and the button whose ids begin with `prefix`.
function listing(prefix, groups, noun) {
  const part = (id) => byId(prefix + id);
  let [chosen, total] = [[], 0];

  function showMore() {
    const list = part("list");
    const surestFirst = (cases) => [...cases].sort((a, b) => b[3] - a[3]);
    const order = part("confident")?.checked ? surestFirst : (cases) => cases;
    const next = chosen.slice(list.children.length, list.children.length + PAGE);
    list.append(...next.map((group) => item(group, order(group.cases))));
    const [shown, all] = [list.children.length, chosen.length].map(counted);
    const summary = `Showing ${shown} of ${all} different ${noun}, which occur ${counted(total)} times.`;
    part("count").textContent = chosen.length ? summary : `No ${noun} to show.`;
    part("more").hidden = shown === all;
  }

  function filter() {
    const [label, predicted] = ["label", "predicted"].map((id) => data.labels[part(id)?.value] ?? null);
    const search = part("search").value.toLowerCase();
    const sides = (group) => [group.gold, group.predicted].filter(Boolean);
    chosen = groups.filter(
      (group) =>
        (!part("kind").value || group.kind === part("kind").value) &&
        (label === null || sides(group).some((side) => side[1] === label)) &&
        (predicted === null || group.predicted?.[1] === predicted) &&
        sides(group).some((side) => side[0].toLowerCase().includes(search)),
    );
    if (part("confident")?.checked) chosen.sort((a, b) => surest(b.cases) - surest(a.cases));
    total = chosen.reduce((sum, group) => sum + group.cases.length, 0);
    part("list").replaceChildren();
    showMore();
  }

  // Leaving the search box fires a change too, which would take a button from under its click.
  part("filters").addEventListener("input", filter);
  part("filters").addEventListener("change", ({ target }) => target.type === "search" || filter());
  part("filters").addEventListener("submit", (event) => event.preventDefault());
  part("more").addEventListener("click", showMore);
  filter();
  return filter;
}

if (data.changes) listing("changes-", data.changes, "changes");
const filterErrors = listing("", data.errors, "errors");
byId("confusion").addEventListener("click", ({ target }) => {
  if (!target.dataset.kind) return;
  for (const id of ["kind", "label", "predicted"]) byId(id).value = target.dataset[id];
  byId("search").value = "";
  filterErrors();
});
