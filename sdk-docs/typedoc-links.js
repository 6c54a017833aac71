/* global document */
// TypeDoc writes a sidebar link as it is on every page. This makes it relative to the reference's root.
for (const link of document.querySelectorAll("#tsd-sidebar-links a")) {
  link.href = document.documentElement.dataset.base + link.getAttribute("href");
}
