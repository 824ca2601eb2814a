// Runs first in each document of a spare tab. It shares its cookies with the real tab, and as little else as it can.
function isolate(seeds) {
  const report = globalThis.__siraSpare;
  const tell = (news) => report(JSON.stringify(news));
  const refuse = (objection) => tell({ objection });
  const replace = (owner, name, value) => Object.defineProperty(owner, name, { value, configurable: true });

  let isTouched = false;
  for (const type of ["pointerdown", "keydown", "input", "change"]) addEventListener(type, () => (isTouched = true), true);
  // What a page saves as it is left would be saved for a visit that never was.
  for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange", "storage"]) {
    addEventListener(type, (event) => event.stopImmediatePropagation(), true);
  }

  // These serve the real tab too, and their requests could not be told from its own.
  delete Navigator.prototype.serviceWorker;
  const deadEnd = () =>
    Object.assign(new MessageChannel().port1, {
      postMessage: () => window.event?.isTrusted && window.event instanceof UIEvent && refuse("it tells another tab or worker"),
    });
  replace(window, "BroadcastChannel", function BroadcastChannel(name) {
    return Object.assign(deadEnd(), { name });
  });
  replace(window, "SharedWorker", function SharedWorker() {
    return Object.assign(new EventTarget(), { port: deadEnd() });
  });

  const { transaction } = IDBDatabase.prototype;
  IDBDatabase.prototype.transaction = function (stores, mode, ...rest) {
    const writes = isTouched && mode === "readwrite";
    if (writes) refuse("it changes the browser's database");
    return transaction.call(this, stores, writes ? "readonly" : mode, ...rest);
  };

  // Both kinds of web storage are copies, kept in the tab's own session storage so that they outlast a document.
  function copyIn(own, area) {
    const prefix = `${area}:`;
    const keys = () => Object.keys(own).flatMap((key) => (key.startsWith(prefix) ? [key.slice(prefix.length)] : []));
    const methods = {
      key: (index) => keys()[index] ?? null,
      getItem: (name) => own.getItem(prefix + name),
      removeItem: (name) => own.removeItem(prefix + name),
      clear: () => keys().forEach(methods.removeItem),
      setItem(name, value) {
        own.setItem(prefix + name, value);
        tell({ area, name: String(name), value: String(value) });
      },
    };
    const has = (name) => typeof name === "string" && methods.getItem(name) !== null;
    return new Proxy(Object.create(Storage.prototype), {
      get(target, name) {
        if (Object.hasOwn(methods, name)) return methods[name];
        return name === "length" ? keys().length : has(name) ? methods.getItem(name) : target[name];
      },
      set: (_, name, value) => (methods.setItem(name, value), true),
      deleteProperty: (_, name) => (methods.removeItem(name), true),
      has: (target, name) => has(name) || name in target,
      ownKeys: keys,
      getOwnPropertyDescriptor: (_, name) =>
        has(name) ? { value: methods.getItem(name), writable: true, enumerable: true, configurable: true } : undefined,
    });
  }

  let own, shared;
  try {
    [own, shared] = [sessionStorage, localStorage];
  } catch {
    return; // an opaque origin has none
  }
  for (const area of ["local", "session"]) replace(window, `${area}Storage`, copyIn(own, area));
  if (own.getItem("copied")) return;
  try {
    own.setItem("copied", "yes");
    for (const name of Object.keys(shared)) own.setItem(`local:${name}`, shared.getItem(name));
    for (const [name, value] of Object.entries(seeds[origin] ?? {})) own.setItem(`session:${name}`, value);
  } catch {
    refuse("its web storage is too large to copy");
  }
}
