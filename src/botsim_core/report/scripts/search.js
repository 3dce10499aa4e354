// Searching for several words, in any order and any case, and marking where they stand.

const termsOf = (search) => (search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
const holdsAll = (text, terms) => terms.every((term) => text.includes(term));

function markHits(root, terms) {
  for (const mark of root.querySelectorAll("mark")) mark.replaceWith(mark.textContent);
  root.normalize();
  if (!terms.length) return;
  const longest = [...terms].sort((a, b) => b.length - a.length);
  const hits = new RegExp(`(${longest.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  const [walker, texts] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts.filter(({ data }) => hits.test(data))) {
    text.replaceWith(...text.data.split(hits).map((part, n) => (n % 2 ? h("mark", part) : part)));
  }
}

// The findings are in the page already. A group goes with its heading once none of them is left.
function searchFindings({ search, check }) {
  const [field, terms] = [document.getElementById("finding-search"), termsOf(search)];
  const findings = [...document.querySelectorAll("#findings details")];
  for (const finding of findings) {
    const parts = [...finding.children].filter((part) => !part.matches(".links"));
    const text = [finding.id, ...parts.map((part) => part.textContent)].join("\n").toLowerCase();
    finding.hidden = !holdsAll(text, terms) || (check != null && finding.dataset.check !== check);
    if (terms.length || finding.querySelector("mark")) for (const part of parts) markHits(part, finding.hidden ? [] : terms);
  }
  const narrowed = terms.length > 0 || check != null;
  for (const group of document.querySelectorAll("#findings .searched")) group.hidden = narrowed && !group.querySelector("details:not([hidden])");
  const left = findings.filter((finding) => !finding.hidden).length;
  const told = left ? `${left} of ${counted(findings.length, "finding")}. ` : "No finding matches. ";
  fill(document.getElementById("finding-count"), narrowed && [told, link("findings", {}, "Show all")]);
  field.value = search ?? "";
  field.oninput = () => {
    const state = { search: field.value || null, check };
    searchFindings(state);
    remember("findings", state);
  };
}
