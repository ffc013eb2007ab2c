"use strict";
const search = document.getElementById("search");
if (search) {
  const query = search.querySelector("input");
  const lists = [["finding", "#findings tbody tr"], ["timeline", ".timeline"]].map(([noun, selector]) => ({
    noun,
    items: Array.from(document.querySelectorAll(selector), (element) => [element, element.textContent.toLowerCase()]),
  }));
  const filter = () => {
    const words = query.value.toLowerCase().split(/\s+/).filter(Boolean);
    const counts = lists.map(({ noun, items }) => {
      for (const [element, text] of items) element.hidden = !words.every((word) => text.includes(word));
      const shown = items.filter(([element]) => !element.hidden).length;
      return `${shown} of ${items.length} ${noun}${items.length === 1 ? "" : "s"}`;
    });
    search.querySelector("output").textContent = words.length ? `${counts.join(" and ")} match` : "";
  };
  query.addEventListener("input", filter);
  // A link must reach its timeline, even one that is closed or that the search hides.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#resource-']");
    const timeline = link && document.querySelector(link.hash).closest("details");
    if (timeline) Object.assign(timeline, { open: true, hidden: false });
  });
  search.hidden = false;
}
