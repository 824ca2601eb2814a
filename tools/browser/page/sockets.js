// The browser's request filter does not see WebSockets, and behind a proxy no name is resolved for them either.
function guardSockets(pattern) {
  const { URL, WebSocket, Reflect, DOMException } = window;
  const allowed = new RegExp(pattern);
  window.WebSocket = WebSocket.prototype.constructor = new Proxy(WebSocket, {
    construct(target, [address, ...rest], subclass) {
      const { href, hostname, port, protocol } = new URL(address, document.baseURI);
      if (!allowed.test(`${hostname}:${port || (/^(wss|https):/.test(protocol) ? 443 : 80)}`)) {
        throw new DOMException(`${hostname} is not in the allowed domains`, "SecurityError");
      }
      return Reflect.construct(target, [href, ...rest], subclass);
    },
  });
}
