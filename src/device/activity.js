// Keeps count of what a page is waiting for. It runs before the page's scripts, and alters no result of theirs.
(() => {
  if (top !== self) return;
  const INPUT = /^(click|dblclick|mouse(down|up)|pointer(down|up)|touch|key|input|change|submit)/;
  const LONGEST_TIMER = 10000;
  const startTimer = setTimeout.bind(window);
  const requests = new Map();
  const timers = new Map();
  const intervals = new Set();
  const firstRounds = new Map();
  const haveFired = new Set();
  let lastId = 0;
  let hasChannel = false;

  function watch(owner, name, apply) {
    owner[name] = new Proxy(owner[name], { apply });
  }

  // Returns the function that ends it.
  function begin(method, url, body) {
    const id = String(++lastId);
    const sent = typeof body === "string" ? body.slice(0, 1000) : "";
    requests.set(id, { id, what: `${method} ${url} ${sent}`.replace(/\p{Cs}/gu, "") });
    return () => requests.delete(id);
  }

  watch(window, "fetch", (fetch, self, given) => {
    const [to, options] = given;
    const end = begin(options?.method ?? to?.method ?? "GET", to?.url ?? to, options?.body);
    return Reflect.apply(fetch, self, given).finally(end);
  });

  const opened = new WeakMap();
  watch(XMLHttpRequest.prototype, "open", (open, request, given) => {
    opened.set(request, given);
    return Reflect.apply(open, request, given);
  });
  watch(XMLHttpRequest.prototype, "send", (send, request, given) => {
    const [method, url] = opened.get(request) ?? [];
    request.addEventListener("loadend", begin(method, url, given[0]));
    return Reflect.apply(send, request, given);
  });
  addEventListener("beforeunload", () => addEventListener("pagehide", begin("leaving", "", ""), { once: true }));

  // A poll or a clock sets the same function again, with much the same delay.
  function noteRound(id, work, delay) {
    const source = typeof work === "function" ? Function.prototype.toString.call(work) : "";
    const kind = `${Math.round(delay / 500)} ${source.slice(0, 200)}`;
    if (haveFired.has(kind) || delay > LONGEST_TIMER) return;
    firstRounds.set(id, { due: performance.now() + delay, delay });
    startTimer(() => firstRounds.delete(id) && haveFired.add(kind), delay);
  }

  watch(window, "setTimeout", (set, self, given) => {
    const id = Reflect.apply(set, self, given);
    const delay = Number(given[1]) || 0;
    noteRound(id, given[0], delay);
    if (delay <= LONGEST_TIMER) {
      timers.set(id, { due: performance.now() + delay, followsInput: INPUT.test(window.event?.type) });
      startTimer(() => timers.delete(id), delay);
    }
    return id;
  });
  watch(window, "setInterval", (set, self, given) => {
    const id = Reflect.apply(set, self, given);
    intervals.add(id);
    noteRound(id, given[0], Number(given[1]) || 0);
    return id;
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    watch(window, name, (clear, self, given) => {
      timers.delete(given[0]);
      intervals.delete(given[0]);
      firstRounds.delete(given[0]);
      return Reflect.apply(clear, self, given);
    });
  }

  for (const name of ["WebSocket", "EventSource", "Worker"]) {
    window[name] = new Proxy(window[name], {
      construct(...given) {
        hasChannel = true;
        return Reflect.construct(...given);
      },
    });
  }

  // In how many milliseconds the last timer that an input started will fire, of those due within `limit`.
  function answerDue(limit) {
    const started = [...timers.values()].filter(timer => timer.followsInput);
    const waits = started.map(timer => timer.due - performance.now()).filter(wait => wait <= limit);
    return Math.ceil(Math.max(0, ...waits));
  }

  function firstDue(longest) {
    const brief = [...firstRounds.values()].filter(timer => timer.delay <= longest);
    return Math.ceil(Math.max(0, ...brief.map(timer => Math.max(1, timer.due - performance.now()))));
  }

  const report = limit => ({
    requests: [...requests.values()],
    answer_due_ms: answerDue(limit),
    may_change: hasChannel || requests.size + timers.size + intervals.size > 0,
  });
  Object.defineProperty(window, Symbol.for("optotype.activity"), { value: { report, answerDue, firstDue, startTimer } });
})();
