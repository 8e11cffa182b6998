{
  isUp: () => document.querySelector("dialog[data-noise]") !== null,
  endDelay: () => document.querySelector("dialog[data-noise=delay]")?.remove(),

  // A modal dialog makes the rest of the page inert, so it swallows taps and hides the page's elements.
  show(kind, words, style) {
    if (this.isUp()) return null;
    const dialog = document.createElement("dialog");
    dialog.dataset.noise = kind;
    dialog.style.cssText = `all: revert; box-sizing: border-box; border: 0; outline: 0; padding: 24px; text-align: center;
      font: 17px page, sans-serif; ${style}`;
    dialog.append(Object.assign(document.createElement("p"), { textContent: words }));
    dialog.onclick = (event) => event.stopPropagation();
    dialog.onclose = () => dialog.remove();
    document.documentElement.append(dialog);
    dialog.showModal();
    return dialog;
  },

  delay() {
    this.show("delay", "Loading…", "width: 100vw; height: 100vh; max-width: none; max-height: none; padding-top: 45vh");
  },

  popup() {
    const dialog = this.show("popup", "Enjoying this app? Leave a rating.", "width: min(80vw, 320px); border-radius: 14px");
    const close = Object.assign(document.createElement("button"), { textContent: "Close", onclick: () => dialog.remove() });
    close.style.cssText = "all: revert; font: inherit; padding: 10px 24px";
    dialog?.append(close);
  },
}
