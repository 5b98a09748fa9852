// The reader's place lives in the address, as in #group=Labour&word=tax, so that reloading, Back
// and a sent link all keep it. Controls call `go`, and the page's own function shows the new place.

const readAddress = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
let address = readAddress(location.hash);
let showAddress;

/** Change parts of the address; null removes one. A `slight` change makes no step for Back. */
function go(changes, slight = false) {
  const entries = Object.entries({ ...address, ...changes }).filter(([, value]) => value != null);
  const hash = `#${new URLSearchParams(entries)}`;
  address = readAddress(hash);
  showAddress();
  history[slight || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
}

/** Call `show` now, and whenever the address changes. */
function followAddress(show) {
  showAddress = show;
  addEventListener("hashchange", () => {
    address = readAddress(location.hash);
    show();
    setPanel("word" in address);
  });
  show();
  setPanel("word" in address);
  const isFresh = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (isFresh && location.hash.includes("=")) $("covariate" in address ? "covariates" : "explore")?.scrollIntoView();
}

function scrollToSection(id) {
  $(id).tabIndex = -1;
  $(id).focus({ preventScroll: true });
  $(id).scrollIntoView();
}

/** `go`, and then bring the reader to where the change shows. */
function visit(changes) {
  go(changes);
  scrollToSection("explore");
  if (changes.word != null) setPanel(true);
}

// A link leads to a section or to a place, and either way keeps the rest of the address.
addEventListener("click", (event) => {
  const hash = event.target.closest("a[href^='#']")?.hash;
  if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (hash.includes("=")) visit(readAddress(hash));
  else scrollToSection(hash.slice(1));
});
