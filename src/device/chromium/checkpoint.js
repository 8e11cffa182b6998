{
  // Elements are known by their place in the document.
  all: () => [...document.querySelectorAll("*")],
  fields: () => [...document.querySelectorAll("input:not([type=file]), textarea, select")],

  save() {
    return {
      origin: location.origin,
      local: Object.entries(localStorage),
      session: Object.entries(sessionStorage),
      fields: this.fields().map((field) => [field.value, field.checked ?? null]),
      focus: this.all().indexOf(document.activeElement),
      scrolls: this.all()
        .map((node, place) => [place, node.scrollLeft, node.scrollTop])
        .filter(([, x, y]) => x || y),
    };
  },

  restoreStorage(saved) {
    const stores = [[localStorage, saved.local], [sessionStorage, saved.session]];
    for (const [storage, entries] of stores) {
      storage.clear();
      for (const [key, value] of entries) storage.setItem(key, value);
    }
  },

  restorePage(saved) {
    let fields = this.fields();
    saved.fields.forEach(([value, checked], place) => {
      const field = fields[place];
      if (!field || (field.value === value && (field.checked ?? null) === checked)) return;
      Object.assign(field, checked === null ? { value } : { value, checked });
      for (const kind of ["input", "change"]) {
        field.dispatchEvent(new Event(kind, { bubbles: true }));
      }
      // The page may have answered with other fields.
      fields = this.fields();
    });
    document.activeElement?.blur();
    this.all()[saved.focus]?.focus({ preventScroll: true });
    scrollTo({ left: 0, top: 0, behavior: "instant" });
    for (const [place, left, top] of saved.scrolls) {
      this.all()[place]?.scrollTo({ left, top, behavior: "instant" });
    }
  },
}
