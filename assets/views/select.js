// One selection for each output, its tooltips, and steppers made of tabs.
//
// An element says what it stands for in `data-k`, as words: `v7` for a value, `s1_20_25` for the source from
// 20 to 25 of inlining 1. Pointing at it lights up whatever shares a word.

/**
 * @typedef {object} Scope What is known of the part of an output in which keys mean the same.
 * @property {Map<string, HTMLElement[]>} index The elements that have each key.
 * @property {Map<string | undefined, string | undefined>} calls For each inlining id, the key of its call.
 * @property {HTMLElement[]} marked
 * @property {HTMLElement | null} pinned
 */

function installSelect() {
  const { LIVE, all, around, isShown, onKey, reveal } = window.cutawayPanes;
  /** @type {WeakMap<Element, Scope>} */
  const states = new WeakMap();

  /** @type {(element: Element, name: keyof WindowEventMap) => void} */
  const announce = (element, name) => void element.dispatchEvent(new CustomEvent(name, { bubbles: true }));

  /** @param {HTMLElement} element */
  const keysOf = (element) => (element.dataset.k ?? element.dataset.of ?? "").split(" ").filter(Boolean);

  /** @param {Element} element */
  const isSource = (element) => Boolean(element.closest(".sources"));

  /**
   * The outermost marked scope around an element of a trusted output, or else that output.
   * @type {(element: Element) => HTMLElement}
   */
  const scopeOf = (element) =>
    /** @type {HTMLElement} */ (around(element, "[data-scope]:not([data-scope] *)") ?? around(element, LIVE));

  /** @type {(scope: Element) => Scope} */
  const stateOf = (scope) => {
    const known = states.get(scope);
    if (known) return known;
    const calls = new Map(all(scope, "[data-call]").map(({ dataset }) => [dataset.inlining, dataset.call]));
    /** @type {Scope} */
    const state = { index: new Map(), calls, marked: [], pinned: null };
    for (const element of all(scope, "[data-k], [data-of]")) {
      for (const key of keysOf(element)) {
        if (!state.index.has(key)) state.index.set(key, []);
        state.index.get(key)?.push(element);
      }
    }
    states.set(scope, state);
    return state;
  };

  /**
   * The calls through which the source `key` was inlined, innermost first.
   * @type {(state: Scope, key: string) => string[]}
   */
  const callers = (state, key) => {
    const call = key[0] === "s" && state.calls.get(key.slice(1, key.indexOf("_")));
    return call ? [call, ...callers(state, call)] : [];
  };

  /** @type {(marked: HTMLElement[], origin: Element | null) => void} */
  const revealLit = (marked, origin) => {
    // A long bar or an inlining's id is shown only if there is room beside the rows and expressions.
    const LESSER = ".interval, .badge";
    const rows = marked.filter((element) => element.dataset.k && !element.matches(`tspan, ${LESSER}`));
    reveal([...rows, ...marked.filter((element) => element.matches(LESSER))], origin);
  };

  /** @type {(scope: Element, element: HTMLElement | null) => void} */
  const light = (scope, element) => {
    const state = stateOf(scope);
    for (const marked of state.marked) marked.classList.remove("lit", "near", "pinned", "origin");
    state.marked = [];
    if (!element) return announce(scope, "cw-light");
    const having = (/** @type {string[]} */ keys) => keys.flatMap((key) => state.index.get(key) ?? []);
    const keys = keysOf(element);
    // A use of a value stands for its definition, and so for that definition's source too.
    const definition = element.tagName === "tspan" && having(keys).find((other) => other.tagName === "g");
    const sources = definition ? keysOf(definition).filter((key) => key[0] === "s") : [];
    const lit = [...having(keys), ...having(sources).filter(isSource)];
    // Through inlining: outwards to the calls, and from a call inwards to all that it became.
    const outwards = having([...keys, ...sources].flatMap((key) => callers(state, key)));
    const inwards = [...state.index.keys()].filter((key) => callers(state, key).some((call) => keys.includes(call)));
    const near = [...outwards.filter(isSource), ...having(inwards).filter((other) => !isSource(other))];
    for (const other of near) other.classList.add("near");
    for (const other of lit) other.classList.add("lit");
    element.classList.add("origin");
    if (element === state.pinned) element.classList.add("pinned");
    state.marked = [...lit, ...near];
    revealLit(state.marked, element);
    announce(scope, "cw-light");
  };

  /** @type {(scope: Element, element: HTMLElement | null) => void} */
  const pin = (scope, element) => {
    const state = stateOf(scope);
    state.pinned = element === state.pinned ? null : element;
    light(scope, element);
    announce(scope, "cw-pin");
  };

  const tip = Object.assign(document.createElement("div"), { className: "cw-tip", role: "tooltip", popover: "manual" });

  /** @param {HTMLElement} element */
  const helpFor = (element) => {
    const [{ t: term, tip: own }, section] = [element.dataset, element.closest(".section")];
    if (own || !term || !section) return own;
    const entry = all(section, ".glossary dt").find((each) => each.textContent === term);
    return entry?.nextSibling?.textContent ?? all(section, "[data-tip]").find((each) => each.dataset.t === term)?.dataset.tip;
  };

  /** @param {HTMLElement | null | undefined} element */
  const explain = (element) => {
    const text = element && helpFor(element);
    if (!text) return tip.remove();
    tip.textContent = (element.dataset.t ? `${element.dataset.t}: ` : "") + text.replaceAll("`", "");
    document.body.append(tip);
    tip.showPopover();
    const { left, top, bottom } = element.getBoundingClientRect();
    tip.style.left = `${Math.max(4, Math.min(left, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${bottom + tip.offsetHeight + 12 < innerHeight ? bottom + 6 : top - tip.offsetHeight - 6}px`;
  };

  /** @param {HTMLElement} button */
  const go = (button) => {
    const [steps, tabs] = [around(button, ".steps"), around(button, ".tabs")];
    if (!steps || !tabs) return;
    for (const other of tabs.children) other.setAttribute("aria-pressed", String(other === button));
    for (const part of all(steps, "[data-at]").filter((each) => each.parentElement?.closest(".steps") === steps)) {
      part.classList.toggle("off", !part.dataset.at?.split(" ").includes(button.dataset.go ?? ""));
    }
    revealLit(all(steps, ".lit"), null);
    announce(steps, "cw-step");
  };

  /** @type {HTMLElement | null} */
  let pointed = null;
  /** @param {EventTarget | null} target */
  const point = (target) => {
    const element = around(target, "*");
    const scope = element && scopeOf(element);
    if (pointed && pointed !== scope && !stateOf(pointed).pinned) light(pointed, null);
    pointed = scope;
    if (scope && !stateOf(scope).pinned && !around(target, ".walker, .tabs")) light(scope, around(target, "[data-k]"));
    explain(around(target, "[data-t], [data-tip]"));
  };

  addEventListener("mouseover", ({ target }) => point(target));
  addEventListener("wheel", () => tip.remove(), { passive: true });

  addEventListener("click", ({ target }) => {
    const [element, button] = [around(target, "*"), around(target, "button")];
    if (!element || element.closest("summary, input, [data-fold], .overview, .sign")) return;
    if (button?.dataset.go) go(button);
    else if (!button) pin(scopeOf(element), around(element, "[data-k]"));
  });

  // Each of these says whether the key was used.

  /** @type {(live: HTMLElement, direction: number) => boolean} */
  const stepTabs = (live, direction) => {
    const tabs = around(document.activeElement, ".tabs") ?? all(live, ".tabs").findLast(isShown);
    if (!tabs) return false;
    const buttons = all(tabs, "button");
    const next = buttons[buttons.findIndex((button) => button.ariaPressed === "true") + direction];
    if (next) go(next);
    if (next && document.activeElement?.matches("button")) next.focus();
    return true;
  };

  /** @type {WeakMap<Element, HTMLElement>} */
  const cursors = new WeakMap();
  /** @type {(live: HTMLElement) => HTMLElement | undefined} */
  const cursorOf = (live) => cursors.get(live) ?? all(live, ".pinned")[0];

  /** @type {(live: HTMLElement, direction: number) => boolean} */
  const moveCursor = (live, direction) => {
    const [items, cursor] = [all(live, "[data-k]:not(tspan)").filter(isShown), cursorOf(live)];
    // With no cursor yet, down goes to the first item and up to the last.
    const at = cursor ? items.indexOf(cursor) : -1;
    const next = items.at(at < 0 ? Math.min(direction, 0) : (at + direction) % items.length);
    if (!next) return false;
    cursors.set(live, next);
    stateOf(scopeOf(next)).pinned = null;
    point(next);
    reveal([next]);
    explain(next.matches("[data-tip]") ? next : all(next, "[data-t], [data-tip]")[0]);
    return true;
  };

  /** @type {(live: HTMLElement, isPinned: boolean) => boolean} */
  const pinCursor = (live, isPinned) => {
    const cursor = cursorOf(live);
    if (!cursor) return false;
    pin(scopeOf(cursor), isPinned ? cursor : null);
    if (!isPinned) cursors.delete(live);
    tip.remove();
    return true;
  };

  /** @type {Record<string, ((live: HTMLElement) => boolean) | undefined>} */
  const KEYS = {
    ArrowLeft: (live) => stepTabs(live, -1),
    ArrowRight: (live) => stepTabs(live, 1),
    ArrowUp: (live) => moveCursor(live, -1),
    ArrowDown: (live) => moveCursor(live, 1),
    Enter: (live) => document.activeElement === live && pinCursor(live, true),
    Escape: (live) => pinCursor(live, false),
  };
  onKey((key, live) => KEYS[key]?.(live) ?? false);

  /**
   * Drops whatever is pinned, and lights the relatives of `element`.
   * @param {HTMLElement} element
   */
  const select = (element) => {
    const scope = scopeOf(element);
    stateOf(scope).pinned = null;
    light(scope, element);
    announce(scope, "cw-pin");
  };

  return { select };
}

window.cutawaySelect ??= installSelect();
