
// An open screen's `name` says which screen it is, so the display name is typed under another key.
screens.profile = (_, data) => {
  const typed = current();
  typed.displayName ??= data.name;
  typed.city ??= data.city;
  const saved = () => setAndLeave(data, { name: typed.displayName.trim(), city: typed.city.trim() })();
  return [field("Display name", "displayName"), field("City", "city"), action("Save", saved)];
};

draw();
