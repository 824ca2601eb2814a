// The order in which things are seen, where that is not their order in the DOM.

/** An element's children in screen order. Null when that is their own order, as it mostly is. */
function rearranged(element, style, children = null) {
  const second = element.firstElementChild?.nextElementSibling;
  if (!second) return null;
  const isLaidOut = /flex|grid/.test(style.display);
  if (!isLaidOut && getComputedStyle(second).position !== "absolute") return null;
  const nodes = [...(children ?? element.childNodes)].filter(
    (node) => node.nodeType === 1 || (node.nodeType === 3 && node.data.trim()),
  );
  const styles = nodes.map((node) => (node.nodeType === 1 ? getComputedStyle(node) : null));
  // Virtual lists place each item by its coordinates, and reuse their elements.
  if (nodes.every((node, index) => styles[index]?.position === "absolute" || !node.textContent.trim()))
    return styles.filter((one) => one?.position === "absolute").length > 1 ? inScreenOrder(nodes, style) : null;
  if (!isLaidOut) return null;
  const orders = new Map(nodes.map((node, index) => [node, Number(styles[index]?.order ?? 0)]));
  const isReversed = style.display.includes("flex") && style.flexDirection.endsWith("reverse");
  if (!isReversed && ![...orders.values()].some(Boolean)) return null;
  nodes.sort((one, other) => orders.get(one) - orders.get(other));
  return isReversed ? nodes.reverse() : nodes;
}

function inScreenOrder(elements, style) {
  doubt();
  const boxes = new Map(elements.map((element) => [element, element.getBoundingClientRect()]));
  const across = style.direction === "rtl" ? -1 : 1;
  return elements.sort((one, other) => {
    const [first, second] = [boxes.get(one), boxes.get(other)];
    return Math.abs(first.top - second.top) > SAME_LINE ? first.top - second.top : across * (first.left - second.left);
  });
}
