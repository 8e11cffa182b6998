(() => {
  if (top !== self) return;
  let cleared = "fresh" in document.currentScript.dataset;
  if (cleared) {
    localStorage.clear();
    sessionStorage.clear();
    for (const cookie of document.cookie.split(";")) document.cookie = `${cookie.split("=")[0]}=; path=/; max-age=0`;
  }
  const post = async (message, body) =>
    (await fetch(`/.optotype/${message}`, { method: "POST", body: JSON.stringify(body) })).json();

  // Short requests, because tools wait for a page's open ones to end.
  async function serve() {
    const page = await post("hello", { cleared });
    cleared = false;
    for (let work; (work = await post("poll", { page })); await new Promise((wake) => setTimeout(wake, 40))) {
      if (work.script === null) continue;
      try {
        await post("answer", { asked: work.asked, value: await (0, eval)(work.script) });
      } catch (error) {
        await post("answer", { asked: work.asked, error: String(error) });
      }
    }
  }
  addEventListener("pageshow", serve);
})();
