// Local and session storage.

function storage() {
  const items = (store) =>
    [...Array(store.length).keys()].map((index) => itemOf(store, Storage.prototype.key.call(store, index)));
  const itemOf = (store, name) => ({ name, value: Storage.prototype.getItem.call(store, name) });
  try {
    return { local: items(localStorage), session: items(sessionStorage) };
  } catch {
    return null; // an opaque origin has none
  }
}

function fillStorage(local, session) {
  for (const { name, value } of local) localStorage.setItem(name, value);
  for (const { name, value } of session) sessionStorage.setItem(name, value);
}

offer({ storage, fillStorage });
