// What a page embeds, for open_file.

function* embedders(root) {
  for (const element of root.querySelectorAll("*")) {
    if (/^(embed|object|iframe)$/.test(element.localName)) yield element;
    if (element.shadowRoot) yield* embedders(element.shadowRoot);
  }
}

/** Each one's address, and whether it is said to be a PDF. */
function embeddedFiles() {
  const own = document.contentType === "application/pdf" ? [[location.href, true]] : [];
  return own.concat(
    [...embedders(document)].map((element) => {
      const address = element.src || element.data || "";
      return [address === "about:blank" && isEmbeddedPdf(element) ? location.href : address, isEmbeddedPdf(element)];
    }),
  );
}

function isEmbeddedPdf(element) {
  const address = element.src || element.data || "";
  return /pdf/i.test(attribute(element, "type")) || /^data:application\/pdf|\.pdf($|[?#])/i.test(address);
}

async function blobAsData(address, limit) {
  const blob = await fetch(address.split("#")[0]).then((reply) => reply.blob(), () => null);
  if (!blob) throw new Refusal("the page no longer holds it");
  if (blob.size > limit) throw new Refusal(`it is too large: the limit is ${limit} bytes`);
  const reader = new FileReader();
  await new Promise((resolve) => ((reader.onloadend = resolve), reader.readAsDataURL(blob)));
  return reader.result;
}

offer({ embeddedFiles, blobAsData });
