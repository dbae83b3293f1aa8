// Makes one element's content like another's, and keeps the nodes that stay: a slider in mid-drag, the focus, a chart.

function morph(old, next) {
  const wanted = [...next.childNodes];
  wanted.forEach((node, place) => {
    const present = old.childNodes[place];
    if (!present) old.append(node);
    else if (present.nodeName !== node.nodeName || present.dataset?.drawn !== node.dataset?.drawn) present.replaceWith(node);
    else if (node.nodeType !== Node.ELEMENT_NODE) present.nodeValue = node.nodeValue;
    else if (node.dataset.drawn) present.ariaLabel = node.ariaLabel;
    else morphElement(present, node);
  });
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
}

function morphElement(present, node) {
  const { value } = node;
  for (const name of present.getAttributeNames()) if (!node.hasAttribute(name)) present.removeAttribute(name);
  for (const { name, value } of node.attributes) if (present.getAttribute(name) !== value) present.setAttribute(name, value);
  morph(present, node);
  if (present.matches("input, select")) present.value = value;
}
