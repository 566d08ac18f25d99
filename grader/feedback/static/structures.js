// Draws lists, trees and linked lists from the text that the trace has for them, such as Tree(1, [Tree(2)]).
const structures = (() => {
  const TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|<[^<>]*>|[\w$]*\(|[[{)\]},]|[^[{()\]},"'\s=]+=?/g;
  const EMPTY = /^(None|null|\(\)|\[\])$/;
  const LETTER = 8.5;
  const LEVEL = 48;

  // A value is { text }, or { open, items } with `open` such as "[" or "Tree(". Text that was cut ends early.
  function parse(text) {
    const tokens = (text.match(TOKEN) ?? []).filter((token) => token !== "," && !/^\w+=$/.test(token));
    const value = () => {
      const token = tokens.shift();
      if (!/^([\w$]*\(|[[{])$/.test(token)) return { text: token };
      const items = [];
      while (tokens.length && !")]}".includes(tokens[0])) items.push(value());
      tokens.shift();
      return { open: token, items };
    };
    return tokens.length ? value() : { text };
  }

  const closing = (open) => ({ "[": "]", "{": "}" })[open] ?? ")";
  const written = (value) => value.text ?? value.open + value.items.map(written).join(", ") + closing(value.open);
  const isObject = (value) => value.open?.length > 1 && !/^(range|set|frozenset)\($/.test(value.open);
  const isList = (value) => value.open === "[" || (value.open === "(" && value.items.length > 2);
  const isBranch = (value) => isObject(value) || value.text === "...";

  // An empty child stays as null, so that a right child is not drawn as a left one.
  function toNode(value) {
    if (!isObject(value)) return { label: "…", children: [] };
    const node = { children: [], branches: false };
    const data = [];
    for (const item of value.items) {
      if (isBranch(item)) node.children.push(toNode(item));
      else if (isList(item) && item.items.length && item.items.every(isBranch)) {
        node.children.push(...item.items.map(toNode));
        node.branches = true;
      } else if (EMPTY.test(written(item))) node.children.push(null);
      else data.push(written(item));
    }
    if (!node.children.some(Boolean)) node.children = [];
    node.label = shorten(data.join(", ") || value.open.slice(0, -1), 14);
    return node;
  }

  const isChain = (node) => !node.branches && node.children.length < 2 && node.children.every(isChain);

  function chain(node) {
    const links = [element("span", { className: "link", textContent: node.label })];
    return node.children.length ? [...links, "→", ...chain(node.children[0])] : links;
  }

  function tree(root) {
    const edges = [];
    const nodes = [];
    let [width, height] = [0, 0];
    const hasSides = (node) => Boolean(node) && !node.branches && (node.children.length > 1 || node.children.some(hasSides));
    const binary = hasSides(root);
    const place = (node, y) => {
      if (binary && node?.children.length === 1) node.children.push(null); // the text leaves an empty last child out
      const size = node ? Math.max(30, node.label.length * LETTER + 12) : 22;
      const left = width;
      const below = node?.children.map((child) => place(child, y + LEVEL)) ?? [];
      width = Math.max(width, left + size + 8);
      const x = (left + width) / 2;
      if (!node) return null;
      height = Math.max(height, y + 17);
      for (const to of below) if (to !== null) edges.push(svg("line", { x1: x, y1: y, x2: to, y2: y + LEVEL }));
      nodes.push(svg("rect", { x: x - size / 2, y: y - 15, width: size, height: 30, rx: 15 }), svg("text", { x, y }, node.label));
      return x;
    };
    place(root, 17);
    return svg("svg", { class: "tree", viewBox: `0 0 ${width} ${height}`, width, height }, ...edges, ...nodes);
  }

  function list(value, numbered) {
    const boxes = value.items.map((item, index) => {
      const box = element("span", { className: "item" });
      box.append(isList(item) ? list(item, false) : (draw(item) ?? written(item)));
      if (numbered && item.text !== "...") box.dataset.index = index;
      return box;
    });
    return element("div", { className: "list" }, ...(boxes.length ? boxes : ["[ ]"]));
  }

  // Null for a value that is no list, tree or linked list.
  function draw(value) {
    if (isList(value)) return value.items[0]?.text === "…" ? null : list(value, true);
    if (!isObject(value)) return null;
    const root = toNode(value);
    const picture = isChain(root) ? element("div", { className: "chain" }, ...chain(root)) : tree(root);
    picture.setAttribute("role", "img");
    picture.setAttribute("aria-label", written(value));
    return picture;
  }

  const ofCall = (text) => (parse(text.slice(text.indexOf("("))).items ?? []).map(draw).filter(Boolean);
  const ofValue = (text) => [draw(parse(text))].filter(Boolean);
  return { ofCall, ofValue };
})();
