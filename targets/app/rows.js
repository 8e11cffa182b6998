// The kinds of row that screens are made of, and the drawing of the current screen.

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const andDraw = (change) => () => {
  change();
  draw();
};

function open(name, subject) {
  current().scroll = scrollY;
  state.stack.push({ name, subject });
  draw();
  scrollTo(0, 0);
}

function leave() {
  if (state.stack.length > 1) state.stack.pop();
  draw();
  scrollTo(0, current().scroll ?? 0);
}

const text = (words) => make("p", {}, words);
const link = (label, name, subject = label) => make("button", { className: "link", onclick: () => open(name, subject) }, label);
const action = (label, change) => make("button", { className: "action", onclick: andDraw(change) }, label);
// It looks like any other control, and does nothing.
const dead = (label, className = "action") => make("button", { className }, label);
const labelled = (label, input) => make("label", {}, make("span", { ariaHidden: "true" }, label), Object.assign(input, { ariaLabel: label }));

function toggle(label, key, works = true) {
  const flip = () => works && (andDraw(() => (state.data[key] = !state.data[key]))(), true);
  return labelled(label, make("input", { type: "checkbox", role: "switch", checked: !!state.data[key], onclick: flip }));
}

function field(label, key, onInput = () => {}) {
  const input = make("input", { type: "text", spellcheck: false, value: current()[key] ?? state.data[key] ?? "" });
  input.oninput = () => {
    current()[key] = input.value;
    save();
    onInput();
  };
  return labelled(label, input);
}

const choices = (options, key) => options.map((option) => {
  const checked = (current()[key] ?? state.data[key]) === option;
  return labelled(option, make("input", { type: "radio", checked, onclick: andDraw(() => (current()[key] = option)) }));
});

// Nothing that was entered counts until this is pressed.
const commit = (label, ...keys) => action(label, () => {
  for (const key of keys) state.data[key] = current()[key]?.trim() ?? state.data[key];
  leave();
});

function confirmed(label, question, change) {
  const button = action(label, () => (current().asking = label));
  if (current().asking !== label) return button;
  const answer = (word, then) => action(word, () => {
    delete current().asking;
    then();
  });
  return make("div", {}, button, make("dialog", {}, text(question), answer("Cancel", () => {}), answer("Yes", change)));
}

function chart() {
  const canvas = make("canvas", { width: 1200, height: 660 });
  const [pen, next] = [canvas.getContext("2d"), random(state.seed)];
  document.fonts.load("36px page").then(() => lists.day.forEach((day, place) => {
    const height = day === state.data.peak ? 540 : 120 + 340 * next();
    Object.assign(pen, { fillStyle: "#0a60d8", font: "36px page", textAlign: "center" });
    pen.fillRect(50 + 160 * place, 580 - height, 120, height);
    pen.fillStyle = "#14141a";
    pen.fillText(day.slice(0, 3), 110 + 160 * place, 630);
  }));
  return canvas;
}

function draw() {
  save();
  const { name, subject } = current();
  const back = state.stack.length > 1 ? [make("button", { className: "action back", onclick: leave }, "Back")] : [];
  document.querySelector("main").replaceChildren(...back, make("h1", {}, subject ?? "Pocket"), ...screens[name](subject, state.data).flat());
  document.querySelector("main dialog")?.showModal();
}

// One spare history entry turns the browser's back into the app's.
history.scrollRestoration = "manual";
if (!history.state) history.pushState("spare", "");
addEventListener("popstate", () => {
  if (history.state) return;
  history.pushState("spare", "");
  leave();
});
