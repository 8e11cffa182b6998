(() => {
  if (top !== self) return;
  // Taken before the page's own use of them is counted.
  const fetch = window.fetch.bind(window);
  const setTimeout = window.setTimeout.bind(window);

  let cleared = "fresh" in document.currentScript.dataset;
  if (cleared) {
    localStorage.clear();
    sessionStorage.clear();
  }

  async function post(message, body) {
    const request = { method: "POST", body: JSON.stringify(body) };
    return (await fetch(`/.optotype/${message}`, request)).json();
  }

  async function answer({ asked, script }) {
    try {
      await post("answer", { asked, value: await (0, eval)(script) });
    } catch (error) {
      await post("answer", { asked, error: String(error) });
    }
  }

  // Short requests, because tools wait for a page's open ones to end.
  async function serve() {
    const page = await post("hello", { cleared });
    cleared = false;
    let work;
    while ((work = await post("poll", { page }))) {
      if (work.script !== null) await answer(work);
      await new Promise((wake) => setTimeout(wake, 40));
    }
  }
  addEventListener("pageshow", serve);
})();
