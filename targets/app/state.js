// All state is in localStorage, so a checkpoint of that is a checkpoint of the app.
// `data` is what tasks are graded on; `stack` holds the open screens, each with what has been entered but not saved.

function random(seed) {
  let last = (seed % 2147483646) + 1;
  return () => (last = (last * 48271) % 2147483647) / 2147483647;
}

function initialData(seed, start) {
  const next = random(seed);
  const data = { cache: true, size: "Standard", language: "English", name: "Guest", city: "Nowhere", peak: lists.day[0] };
  for (const list of ["setting", "look", "app", "time", "contact"]) {
    for (const item of lists[list]) data[`on ${item}`] = next() < 0.4;
  }
  for (const contact of lists.contact) data[`phone ${contact}`] = `555 ${Math.floor(1000 + 9000 * next())}`;
  return { ...data, ...start };
}

const freshState = (seed, start) => ({ seed, data: initialData(seed, start), stack: [{ name: "home" }] });
let state = JSON.parse(localStorage.getItem("app")) ?? freshState(1, {});
const save = () => localStorage.setItem("app", JSON.stringify(state));
const current = () => state.stack.at(-1);

// Each instance of a task meets the lists in an order of its own.
function shuffled(list) {
  const next = random(state.seed + list.length);
  return list.map((item) => [next(), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
}

window.app = {
  load(seed, start) {
    state = freshState(seed, start);
    draw();
  },
  isAtHome: () => JSON.parse(localStorage.getItem("app")).stack.length === 1,
  // The whole of the stored data must match, so a wrong turn fails until it is undone.
  holds(seed, start, goal) {
    const [wanted, stored] = [{ ...initialData(seed, start), ...goal }, JSON.parse(localStorage.getItem("app")).data];
    return Object.keys({ ...wanted, ...stored }).every((key) => (wanted[key] || false) === (stored[key] || false));
  },
};
