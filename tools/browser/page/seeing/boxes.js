// Where things are drawn, for painting on screenshots.

const rectangle = ({ left, top, right, bottom }) => [left, top, right, bottom];

function controlBoxes() {
  const shown = walked.controls.filter(
    ({ element, record, isOutOfView, isOnHover }) => !record.covered && !isOnHover && !isOutOfView && isInView(element),
  );
  return shown.map(({ element, record }) => [
    record.ref,
    rectangle((faces.get(element) ?? element).getBoundingClientRect()),
  ]);
}

/** Every piece of text with its boxes in view, so that Python can mask secrets without telling them to the page. */
function textBoxes() {
  const range = new Range();
  const pieces = [];
  const add = (text, boxes) =>
    pieces.push([text, [...boxes].filter((box) => box.bottom > 0 && box.top < innerHeight).map(rectangle)]);
  (function collect(parent) {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === 3) {
        range.selectNodeContents(node);
        add(node.data, range.getClientRects());
      } else if (node.nodeType === 1 && !UNREAD.has(node.localName)) {
        if (node.matches("input,textarea,select,img"))
          add(
            ` ${node.alt ?? ""} ${node.placeholder ?? ""} ${node.localName === "img" ? "" : valueOf(node)} `,
            node.getClientRects(),
          );
        if (rootOf(node)) collect(rootOf(node));
        collect(node);
      }
    }
  })(document);
  return pieces;
}

offer({ controlBoxes, textBoxes });
