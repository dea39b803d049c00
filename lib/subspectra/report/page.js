// Moving between datasets and runs, isolating a cluster, and sorting and filtering tables.

function isolate(article, isolation) {
  const changed = (article.isolation ?? null) !== isolation;
  article.isolation = isolation;
  for (const pick of all(".pick", article)) {
    const same = pick.dataset.of === isolation?.of;
    const chosen = same && Number(pick.dataset.place) === isolation.place;
    pick.setAttribute("aria-pressed", chosen);
    pick.classList.toggle("faded", same && !chosen);
  }
  article.mapView?.paint();
  if (changed) all(".chart[data-width]", article).forEach(drawChart);
}

function picked(pick) {
  const released = pick.getAttribute("aria-pressed") === "true";
  isolate(pick.closest("article"), released ? null : { of: pick.dataset.of, place: Number(pick.dataset.place) });
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const was = heading.getAttribute("aria-sort");
  const falling = was ? was === "ascending" : !heading.matches(".text");
  all("th", heading.parentNode).forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const order = (...rows) => {
    const [a, b] = rows.map((row) => row.cells[heading.cellIndex]);
    return a.dataset.value ? a.dataset.value - b.dataset.value || 0 : compare(a.textContent, b.textContent);
  };
  body.append(...[...body.rows].sort((a, b) => (falling ? order(b, a) : order(a, b))));
}

function route() {
  const target = document.getElementById(location.hash.slice(1));
  const page = target?.closest(".page") ?? document.querySelector(".page");
  if (!page) return;
  const article = target?.closest("article") ?? page.querySelector("article");
  const arrived = !page.matches(".current");
  all(".page, article").forEach((part) => part.classList.toggle("current", part === page || part === article));
  for (const tab of all(".tabs a", page)) {
    if (tab.hash === `#${article.id}`) tab.setAttribute("aria-current", "true");
    else tab.removeAttribute("aria-current");
  }
  const picker = document.getElementById("dataset");
  if (picker) picker.value = page.id === "overview" ? "top" : page.id;
  const map = article?.querySelector(".map");
  if (map && !article.mapView) {
    article.mapView = new MapView(map);
    article.mapView.paint();
  }
  return { page, arrived, target };
}

function navigated() {
  const { page, arrived, target } = route() ?? {};
  const tabs = target?.matches("article") && page.querySelector(".tabs:not(.lone)");
  if (tabs) tabs.scrollIntoView();
  else if (target?.matches("h3")) target.scrollIntoView();
  else if (arrived) scrollTo(0, 0);
}

document.addEventListener("click", (event) => {
  const [pick, heading, tab] = [".pick", ".sortable th button", ".tabs a"].map((kind) => event.target.closest(kind));
  if (pick) picked(pick);
  if (heading) sortBy(heading.parentNode);
  if (tab) {
    // Without a jump, so that two runs can be flicked between.
    event.preventDefault();
    history.replaceState(null, "", tab.hash);
    route();
  }
});
document.getElementById("dataset")?.addEventListener("change", ({ target }) => (location.hash = target.value));
document.getElementById("filter")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  all("#overview [data-name]").forEach((item) => (item.hidden = !item.dataset.name.toLowerCase().includes(wanted)));
});
addEventListener("hashchange", navigated);
addEventListener("beforeprint", () => all(".current .chart:not([data-width])").forEach(drawChart));
navigated();
watchCharts();
