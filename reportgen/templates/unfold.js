// Opens the folds around a link's target. Older browsers do not do so themselves.
(() => {
  const unfold = (hash) => {
    const target = document.getElementById(hash.slice(1));
    const closed = () => target?.closest("details:not([open])");
    if (!closed()) return;
    while (closed()) closed().open = true;
    target.scrollIntoView();
  };
  addEventListener("click", (event) => unfold(event.target.closest("a[href^='#']")?.hash ?? ""));
  addEventListener("hashchange", () => unfold(location.hash));
  unfold(location.hash);
})();
