// Where the reader was on each page of the browser's history, so that Back returns there.

const places = new Map();
let entry = null;

history.scrollRestoration = "manual";

/** Notes the place on the page that is being left. */
export function leavePlace() {
  const link = document.activeElement.closest("main a");
  const place = { scrolled: scrollY, hash: link?.hash, top: link?.getBoundingClientRect().top };
  if (entry) places.set(entry, place);
  entry = null;
}

/** Goes to the top of a new page, and to the noted place on one that was seen before. */
export function takePlace() {
  entry = history.state ?? Math.random();
  history.replaceState(entry, "");
  const { scrolled = 0, hash, top } = places.get(entry) ?? {};
  // The link that was followed is a better mark than the distance, for the list may have grown.
  const link = hash && [...document.querySelectorAll("main a")].find((one) => one.hash === hash);
  if (!link) return scrollTo(0, scrolled);
  scrollBy(0, link.getBoundingClientRect().top - top);
  link.focus({ preventScroll: true });
}
