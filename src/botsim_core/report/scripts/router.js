// Shows the view that the address names, so that every view can be linked to and gone back to.

function route(event) {
  const [name, query] = location.hash.slice(1).split("?");
  const parameters = Object.fromEntries(new URLSearchParams(query));
  const target = document.getElementById(VIEWS.has(name) ? "view" : name);
  const section = target?.closest("section") ?? document.getElementById("overview");
  for (const other of document.querySelectorAll("main > *")) other.hidden = other !== section;
  if (VIEWS.has(name)) fill(section, VIEWS.get(name)(parameters));
  if (section.id === "findings") searchFindings(parameters);
  for (const anchor of document.querySelectorAll("nav a")) {
    anchor.ariaCurrent = anchor.hash === `#${VIEWS.has(name) ? name : section.id}` ? "page" : null;
    // On a phone the views stand in one row, which scrolls.
    if (anchor.ariaCurrent) anchor.parentNode.scrollLeft = anchor.offsetLeft - (innerWidth - anchor.offsetWidth) / 2;
  }
  if (target instanceof HTMLDetailsElement) {
    target.open = true;
    target.scrollIntoView();
    target.querySelector("summary").focus();
  } else {
    scrollTo(0, 0);
    if (event) section.querySelector("h1")?.focus({ preventScroll: true });
  }
}

document.documentElement.classList.add("live");
addEventListener("hashchange", route);
route();
