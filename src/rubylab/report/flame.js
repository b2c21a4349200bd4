(() => {
  if (window.rubylabFlames) return;
  window.rubylabFlames = true;
  const SLACK = 0.002;

  // The first look at a graph keeps each box's place and colour, since zooming and searching overwrite them.
  const boxesOf = (graph) =>
    (graph.boxes ??= [...graph.lastElementChild.children].map((element) => ({
      element,
      left: parseFloat(element.style.left),
      width: parseFloat(element.style.width),
      colour: element.style.background,
    })));

  const zoom = (graph, left, width) => {
    for (const box of boxesOf(graph)) {
      const from = Math.max(box.left, left);
      const to = Math.min(box.left + box.width, left + width);
      box.element.style.display = to - from > SLACK ? "" : "none";
      box.element.style.left = `${(100 * (from - left)) / width}%`;
      box.element.style.width = `${(100 * (to - from)) / width}%`;
    }
  };

  // A match inside another match is counted once.
  const search = (graph, text) => {
    const matches = (box) => text && box.element.textContent.toLowerCase().includes(text.toLowerCase());
    let covered = 0;
    let end = 0;
    for (const box of [...boxesOf(graph)].sort((one, other) => one.left - other.left)) {
      box.element.style.background = matches(box) ? "#e9a3ff" : box.colour;
      if (!matches(box)) continue;
      covered += Math.max(box.left + box.width - Math.max(box.left, end), 0);
      end = Math.max(end, box.left + box.width);
    }
    graph.querySelector("output").textContent = text ? `${covered.toFixed(1)}% of the time` : "";
  };

  document.addEventListener("click", ({ target }) => {
    const graph = target.closest?.(".rubylab-flame");
    const box = graph && boxesOf(graph).find(({ element }) => element.contains(target));
    if (box) zoom(graph, box.left, box.width);
    if (graph && target.matches("button")) zoom(graph, 0, 100);
  });
  document.addEventListener("input", ({ target }) => {
    const graph = target.closest?.(".rubylab-flame");
    if (graph) search(graph, target.value);
  });
})();
