// The one name that the page gains.

offer({
  title: () => document.title,
  view: () => ({ width: innerWidth, height: innerHeight, density: devicePixelRatio }),
});

function toJson(value) {
  // Old libraries give arrays a toJSON that encodes them twice.
  const patched = Object.getOwnPropertyDescriptor(Array.prototype, "toJSON");
  if (patched) delete Array.prototype.toJSON;
  const json = stringify(value);
  if (patched) Object.defineProperty(Array.prototype, "toJSON", patched);
  // Half a surrogate pair is not text that Python can store.
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (escape) => (escape.length === 2 ? escape : "\ufffd"));
}

async function call(name, args) {
  try {
    return toJson({ value: (await offered[name](...args)) ?? null });
  } catch (error) {
    if (error instanceof Refusal) return toJson({ refusal: error.message });
    throw error;
  }
}

Object.defineProperty(window, "__sira", {
  value: Object.freeze({ call, markFrame, adoptRoot, elementOf, fieldOf, takeUnexplainedHosts }),
});
