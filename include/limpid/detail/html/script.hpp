#pragma once

namespace limpid::detail::html {

/// The page's script sorts tables, filters the features, and shows one feature's panel at a time. It only rearranges
/// what the page already holds, and writes no markup, so no name can become code.
inline constexpr const char* script = R"js(
"use strict";
document.documentElement.classList.add("scripted");

for (const table of document.querySelectorAll("table.sortable")) {
  const body = table.tBodies[0];
  const heads = [...table.tHead.rows[0].cells];
  heads.forEach((head, column) => {
    const isNumber = head.classList.contains("n");
    const keyOf = (row) => (isNumber ? parseFloat(row.cells[column].dataset.value) : row.cells[column].textContent);
    const isBlank = (key) => key === "" || Number.isNaN(key);
    const button = document.createElement("button");
    button.append(...head.childNodes);
    head.append(button);
    button.addEventListener("click", () => {
      const before = head.getAttribute("aria-sort");
      const rises = before ? before === "descending" : !isNumber;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", rises ? "ascending" : "descending");
      const keyed = [...body.rows].map((row) => ({ row, key: keyOf(row) }));
      const order = (a, b) => (isNumber ? a - b : a.localeCompare(b, "en", { numeric: true }));
      keyed.sort((a, b) => isBlank(a.key) - isBlank(b.key) || (rises ? 1 : -1) * order(a.key, b.key) || 0);
      for (const { row } of keyed) body.append(row);
    });
  });
}

const rows = [...document.querySelectorAll("#feature-table tbody tr")];
const panelOf = (row) => document.getElementById(row.querySelector("a")?.hash.slice(1));
function choose(panel) {
  if (!panel?.classList.contains("panel")) return false;
  for (const old of document.querySelectorAll(".chosen")) old.classList.remove("chosen");
  panel.classList.add("chosen");
  rows.find((row) => panelOf(row) === panel)?.classList.add("chosen");
  return true;
}
document.addEventListener("click", (event) => {
  const row = event.target.closest("#feature-table tbody tr");
  const link = event.target.closest("a");
  const panel = row ? panelOf(row) : document.getElementById(link?.hash.slice(1));
  if (!choose(panel) || !row) return;
  event.preventDefault();
  panel.scrollIntoView({ block: "nearest" });
});
function followAddress() {
  const panel = document.getElementById(location.hash.slice(1));
  if (choose(panel)) panel.scrollIntoView();
}
addEventListener("hashchange", followAddress);
choose(document.querySelector(".panel"));
followAddress();

document.getElementById("feature-filter")?.addEventListener("input", (event) => {
  const wanted = event.target.value.toLowerCase();
  for (const row of rows) row.classList.toggle("filtered", !row.cells[0].textContent.toLowerCase().includes(wanted));
});
)js";

/// The SHA-256 of `script`, in Base64. The page's policy lets a browser run nothing else. After a change to the script,
/// the browser test fails and prints the new value.
inline constexpr const char* script_hash = "YbkDNqb4XDzN7/LpCh1+pLU7IEw2DOZVlCVJ+rUk+DE=";

}  // namespace limpid::detail::html
