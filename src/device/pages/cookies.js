// Cookies take no notice of ports, so a host's cookies are our pages' and the user's own alike. Each that our pages
// set is noted in another, which only our server is sent, so that the next trial can delete those and no others.
(notes, isFresh) => {
  if (top !== self) return;
  const cookies = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  const write = cookie => cookies.set.call(document, cookie);

  for (const note of isFresh ? notes : []) {
    const [name, path] = JSON.parse(decodeURIComponent(note));
    write(`${name}=; path=${path}; max-age=0`);
    write(`optotype.${note}=; path=/.optotype/; max-age=0`);
  }

  function set(cookie) {
    const folder = location.pathname.replace(/\/[^/]*$/, "") || "/";
    const path = /;\s*path=(\/[^;]*)/i.exec(cookie)?.[1] ?? folder;
    const note = encodeURIComponent(JSON.stringify([String(cookie).split("=")[0], path]));
    write(`optotype.${note}=1; path=/.optotype/; max-age=31536000`);
    write(cookie);
  }
  Object.defineProperty(Document.prototype, "cookie", { ...cookies, set });
}
