// The dominator tree: marks what the selected block dominates and its frontier, and says so under the picture.

function installDominance() {
  const { all } = window.cutawayPanes;
  /** The most blocks that the sentence names in one list. */
  const MOST = 8;

  /** @type {(className: string, ids: string[]) => Node} */
  const list = (className, ids) => {
    const names = ids.map(Number).sort((one, other) => one - other).map((id) => `B${id}`);
    const textContent = names.slice(0, MOST).join(" ") + (names.length > MOST ? ` and ${names.length - MOST} more` : "");
    return Object.assign(document.createElement("b"), { className, textContent });
  };

  addEventListener("cw-light", ({ target }) => {
    const [answer] = target instanceof Element ? all(target, ".dominance .answer") : [];
    if (!(target instanceof Element) || !answer) return;
    // A card, or the name of a block in another's title.
    const key = all(target, "svg .origin").at(0)?.dataset.k?.split(" ")[0];
    const cards = all(target, "[data-block]");
    const chosen = cards.find(({ dataset }) => `b${dataset.block}` === key)?.dataset;
    const frontier = chosen?.frontier?.split(" ").filter(Boolean) ?? [];
    const dominated = new Set(chosen?.block ? [chosen.block] : []);
    // Each card comes after that of its dominator.
    for (const card of cards) {
      const { block = "", dominator = "" } = card.dataset;
      if (card.classList.toggle("dominated", dominated.has(dominator))) dominated.add(block);
      card.classList.toggle("other", Boolean(chosen) && block !== chosen?.block);
      card.classList.toggle("frontier", frontier.includes(block));
    }
    const others = [...dominated].slice(1);
    const words = [
      `B${chosen?.block} dominates `,
      ...(others.length ? ["itself and ", list("dominated", others)] : ["only itself"]),
      ...(frontier.length ? [". Its frontier is ", list("frontier", frontier), ": what it assigns may need a phi there."] : [". Its frontier is empty."]),
    ];
    answer.replaceChildren(...(chosen ? words : []));
  });

  return true;
}

window.cutawayDominance ??= installDominance();
