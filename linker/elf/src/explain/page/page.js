
// Names come from the user's program. They reach the page only as text nodes and canvas text, never as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const MAX_RESULTS = 200;
const BUNDLE = 1000;
const MAX_CHAIN = 500;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function button(onclick, ...children) {
  return Object.assign(element("button", ...children), { onclick });
}

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const milliseconds = (microseconds) => `${count(Math.round(microseconds / 100) / 10)} ms`;

function bytes(size) {
  const power = Math.min(Math.floor(Math.log2(size || 1) / 10), 3);
  return power ? `${(size / 1024 ** power).toFixed(1)} ${["KiB", "MiB", "GiB"][power - 1]}` : `${size} B`;
}

function shortName({ name, library }) {
  const member = library && name.endsWith(")") ? name.slice(name.lastIndexOf(`${library}(`) + library.length + 1, -1) : name;
  return member.slice(member.lastIndexOf("/") + 1);
}

const backendOf = ({ backend, backend_reason }) =>
  backend && (backend === "ingot" ? "Ingot's back end" : `libLLVM: ${backend_reason}`);

const isUnloaded = (symbol) => /^\.(debug|symtab|strtab|shstrtab|comment)/.test(symbol.section);

// The output, its libraries, their files, and their symbols.
function buildTree() {
  const group = (name, above) => {
    const made = { name, above, size: 0, children: [] };
    above?.children.push(made);
    return made;
  };
  const root = group("Everything");
  const [libraries, files] = [new Map(), []];
  const withUnloaded = byId("unloaded").checked;
  for (const symbol of data.symbols) {
    symbol.above = undefined;
    if (symbol.state !== "live" || !symbol.size || (!withUnloaded && isUnloaded(symbol))) continue;
    const file = data.files[symbol.file];
    const library = file.library ?? "(objects)";
    if (!libraries.has(library)) libraries.set(library, group(library, root));
    symbol.above = files[symbol.file] ??= group(shortName(file), libraries.get(library));
    symbol.above.children.push(symbol);
    for (let above = symbol.above; above; above = above.above) above.size += symbol.size;
  }
  for (const each of [root, ...libraries.values(), ...files]) each?.children.sort((a, b) => b.size - a.size);
  root.children.forEach((library, number) => {
    library.hue = (210 + number * 137.5) % 360;
    library.children.forEach((file, index) => (file.hue = library.hue + ((index * 37) % 70) - 20));
  });
  // Symbols that would be too small to see go into bundles, which can be zoomed into.
  for (const file of files.filter((it) => it?.children.length > 2 * BUNDLE)) {
    const small = file.children.splice(BUNDLE);
    for (let start = 0; start < small.length; start += BUNDLE) {
      const children = small.slice(start, start + BUNDLE);
      const bundle = group(`${count(children.length)} symbols of up to ${bytes(children[0].size)}`, file);
      Object.assign(bundle, { children, hue: file.hue, size: children.reduce((sum, it) => sum + it.size, 0) });
      for (const symbol of children) symbol.above = bundle;
    }
    file.children.sort((a, b) => b.size - a.size);
  }
  return root;
}

const timeline = arrangeEvents(data.timeline);
const wholeLink = { start: 0, duration: data.timeline.reduce((end, it) => Math.max(end, it.start + it.duration), 1) };
const largestFirst = [...data.symbols].sort((a, b) => (b.state === "live") - (a.state === "live") || b.size - a.size);
const view = { group: buildTree(), selected: null, found: null, stretch: wholeLink, boxes: [], events: [] };

function colourOf(item) {
  if (item === view.selected) return "#ffd23f";
  if (item.children) return `hsl(${item.hue} 45% ${item.above.above ? 70 : 60}%)`;
  if (view.found) return view.found.has(item) ? "#ff9f5a" : "#d9dde5";
  return `hsl(${item.above.hue} 62% ${item.section.startsWith(".text") ? 83 : 92}%)`;
}

function showMap(group = view.group) {
  view.group = group;
  const steps = [];
  for (let step = group; step; step = step.above) steps.unshift(button(() => showMap(step), step.name), " › ");
  byId("path").replaceChildren(...steps.slice(0, -1), ` · ${bytes(group.size)}`);
  const caption = (item) => (item.children ? `${item.name}  ${bytes(item.size)}` : item.name);
  view.boxes = drawTreemap(byId("treemap"), group, caption, colourOf);
}

function showTimeline(stretch = view.stretch) {
  view.stretch = stretch;
  const zoomed = stretch === wholeLink ? [] : [` · ${stretch.name} `, button(() => showTimeline(wholeLink), "Show all")];
  byId("duration").replaceChildren(`Timeline · ${milliseconds(stretch.duration)}`, ...zoomed);
  view.events = drawTimeline(byId("timeline"), timeline, stretch);
}

function showSymbol(symbol) {
  view.selected = symbol;
  const chain = element("ol");
  let step = symbol;
  for (; step.parent !== undefined && chain.childElementCount < MAX_CHAIN; step = data.symbols[step.parent]) {
    const parent = data.symbols[step.parent];
    const name = button(() => showSymbol(parent), parent.name);
    chain.append(element("li", `${step.reason} `, name, ` (${shortName(data.files[parent.file])})`));
  }
  chain.append(element("li", step.parent !== undefined ? "…" : step.reason ?? "nothing in the output needs it"));
  const facts = [symbol.state, symbol.size && bytes(symbol.size), symbol.section, data.files[symbol.file].name];
  const otherNames = [symbol.symbol, ...(symbol.aliases ?? [])].filter(Boolean).map((name) => element("small", name));
  const lines = [element("h2", symbol.name), element("small", facts.filter(Boolean).join(" · ")), ...otherNames];
  if (symbol.backend) lines.push(element("small", `compiled by ${backendOf(symbol)}`));
  byId("details").replaceChildren(...lines, chain);
  showMap();
}

// Lists the symbols of a back end's share, or else those whose name or file has every word of the search, and gives them.
function search(share) {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = largestFirst.filter((symbol) => {
    if (share) return symbol.state === "live" && backendOf(symbol) === backendOf(share);
    if (!words.length) return symbol.above;
    symbol.key ??= [symbol.name, symbol.symbol, symbol.aliases, data.files[symbol.file].name].join("\n").toLowerCase();
    return words.every((word) => symbol.key.includes(word));
  });
  view.found = share || words.length ? new Set(found) : null;
  const size = found.reduce((sum, symbol) => sum + (symbol.state === "live" ? symbol.size : 0), 0);
  byId("summary").textContent = `${counted(found.length, "symbol")}, ${bytes(size)}`;
  byId("results").replaceChildren(...found.slice(0, MAX_RESULTS).map((symbol) => {
    const amount = symbol.state === "live" ? bytes(symbol.size) : symbol.state;
    return button(() => showSymbol(symbol), element("span", symbol.name), element("span", amount));
  }));
  showMap();
  return found;
}

function showTotals() {
  const { removed, merged, inlined, never_decoded } = data.savings;
  const unknown = never_decoded ? `, ${count(never_decoded)} of unknown size` : "";
  const amount = (it) => (it.estimated_bytes ? "≈ " : "") + bytes((it.bytes ?? 0) + it.estimated_bytes);
  const tiles = [
    ["All sections", bytes(data.size), `${bytes(view.group.size)} loaded`],
    ["Removed", amount(removed), counted(removed.symbols, "symbol") + unknown],
    ["Merged", amount(merged), counted(merged.symbols, "symbol")],
    ["Inlined", amount(inlined), counted(inlined.calls, "call")],
  ];
  byId("totals").append(...tiles.map(([name, value, note]) =>
    element("div", element("dt", name), element("dd", value, element("small", note)))));
  byId("output").textContent = data.output.slice(data.output.lastIndexOf("/") + 1);
  document.title = `${byId("output").textContent} · ${document.title}`;
}

function showBackends() {
  const total = data.backends.reduce((sum, share) => sum + share.bytes, 0) || 1;
  for (const share of data.backends) {
    const amount = `${Math.round((100 * share.bytes) / total)}% · ${bytes(share.bytes)} · ${counted(share.functions, "function")}`;
    const list = () => {
      byId("search").value = "";
      search(share);
    };
    byId("backends").append(button(list, element("span", backendOf(share)), element("span", amount)));
  }
}

function watch(canvas, boxes, describe, choose) {
  const tip = byId("tip");
  canvas.onmouseleave = () => (tip.hidden = true);
  canvas.onmousemove = (event) => {
    const box = boxAt(boxes(), event);
    tip.hidden = !box;
    tip.textContent = box ? describe(box.item) : "";
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${Math.max(event.clientY - tip.offsetHeight - 8, 0)}px`;
  };
  canvas.onclick = (event) => {
    const box = boxAt(boxes(), event);
    if (box) choose(box.item);
  };
}

watch(byId("treemap"), () => view.boxes, (item) => `${item.name}\n${bytes(item.size)} in ${item.above.name}`, (item) => {
  if (!item.children) showSymbol(item);
  showMap(item.children ? item : item.above);
});
watch(byId("timeline"), () => view.events, (item) => `${item.name} ${item.detail}\n${milliseconds(item.duration)}`, showTimeline);
byId("search").oninput = () => search();
byId("unloaded").onchange = () => {
  view.group = buildTree();
  search();
};
onresize = () => {
  showTimeline();
  showMap();
};

// An address that ends in #search=WORDS opens with that search, and with its first result.
byId("search").value = new URLSearchParams(location.hash.slice(1)).get("search") ?? "";
showTotals();
showBackends();
showTimeline();
const [first] = search();
if (first) showSymbol(first);
