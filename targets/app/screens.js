const inBasket = (data) => lists.product.filter((product) => data[`basket ${product}`]);
const adding = (data, product, more) => () => (data[`basket ${product}`] = (data[`basket ${product}`] || 0) + more);
const notesThat = (data, archived) => shuffled(lists.note).filter((note) => !!data[`archived ${note}`] === archived);
const switches = (list) => shuffled(list).map((item) => toggle(item, `on ${item}`));
const setAndLeave = (data, changes) => () => {
  Object.assign(data, changes);
  leave();
};

const screens = {
  home: () => [
    dead("Quick settings", "link"),
    ["Settings", "Contacts", "Notes", "Alarms", "Shop", "Usage"].map((name) => link(name, name.toLowerCase())),
    dead("Sync now"),
  ],

  settings: (_, data) => [
    toggle("Airplane mode", "airplane"),
    toggle("Wi-Fi", "wifi", !data.airplane),
    data.airplane ? text("Wi-Fi cannot be changed in Airplane mode.") : [],
    switches(lists.setting),
    ["Display", "Notifications", "Language", "Profile", "Storage", "Account"].map((name) => link(name, name.toLowerCase())),
  ],
  display: () => [dead("Appearance", "link"), switches(lists.look), link("Text size", "size")],
  size: () => [choices(["Standard", ...lists.size], "size"), commit("Apply", "size")],
  notifications: () => [dead("Manage apps", "link"), switches(lists.app)],
  language: () => [choices(["English", ...shuffled(lists.language)], "language"), commit("Apply", "language")],
  profile: () => [field("Display name", "name"), field("City", "city"), commit("Save", "name", "city")],
  storage: (_, data) => [
    text(`Cache: ${data.cache ? "412 MB" : "empty"}`),
    dead("Free up space"),
    confirmed("Clear cache", "Clear the cache?", () => (data.cache = false)),
  ],
  account: (_, data) => [text(data.synced ? "Synced just now." : "Last synced a week ago."), action("Sync account", () => (data.synced = true))],

  contacts(_, data) {
    const found = make("div");
    const matches = (name) => !data[`deleted ${name}`] && name.toLowerCase().includes((current().search ?? "").toLowerCase());
    const list = () => found.replaceChildren(...shuffled(lists.contact).filter(matches).map((name) => link(name, "contact")));
    list();
    return [field("Search", "search", list), found];
  },
  contact: (name, data) => [
    toggle("Favourite", `on ${name}`),
    field("Phone", `phone ${name}`),
    commit("Save", `phone ${name}`),
    dead("Share"),
    confirmed("Delete", `Delete ${name}?`, setAndLeave(data, { [`deleted ${name}`]: true })),
  ],

  notes: (_, data) => [
    link("New note", "compose"),
    link("Archived notes", "archive"),
    data.note ? text(`Latest: ${data.note}`) : [],
    notesThat(data, false).map((note) => link(note, "note")),
  ],
  compose: () => [field("Title", "note"), dead("Done"), commit("Save note", "note")],
  note: (note, data) => [toggle("Pinned", `pinned ${note}`), action("Archive", setAndLeave(data, { [`archived ${note}`]: true }))],
  archive: (_, data) => notesThat(data, true).map((note) => action(`Restore ${note}`, () => (data[`archived ${note}`] = false))),

  alarms: (_, data) => [link("New alarm", "alarm"), data.alarm ? text(`Added: ${data.alarm}`) : [], switches(lists.time)],
  alarm: () => [field("Time", "alarm"), commit("Save", "alarm")],

  shop: () => [link("Basket", "basket"), dead("Offers", "link"), shuffled(lists.product).map((product) => link(product, "product"))],
  product: (product, data) => [
    text(`In the basket: ${data[`basket ${product}`] || 0}`),
    dead("Buy now"),
    action("Add to basket", adding(data, product, 1)),
    link("Basket", "basket"),
  ],
  basket(_, data) {
    const lines = inBasket(data).map((product) => `${data[`basket ${product}`]} x ${product}`);
    const order = () => {
      data.ordered = lines.join(", ");
      for (const product of inBasket(data)) data[`basket ${product}`] = 0;
    };
    return [
      data.ordered ? text(`Ordered: ${data.ordered}`) : [],
      inBasket(data).flatMap((product, place) => [text(lines[place]), action(`Remove one ${product}`, adding(data, product, -1))]),
      field("Voucher", "voucher"),
      commit("Apply voucher", "voucher"),
      lines.length ? confirmed("Place order", `Order ${lines.join(", ")}?`, order) : text("The basket is empty."),
    ];
  },

  usage: () => [chart(), text("Which day was the busiest?"), choices(lists.day, "busiest"), commit("Submit", "busiest")],
};

draw();
