#pragma once

namespace limpid::detail::html {

/// The page's style sheet. The widths of `.across` go with those of `sized`, in markup.hpp.
inline constexpr const char* style_sheet = R"(
:root { --ink: #1d2329; --grey: #5c6670; --line: #e1e5e9; --wash: #f4f6f8; --blue: #0072b2; --orange: #b34d00; }
* { box-sizing: border-box; }
html { scroll-padding-top: 56px; -webkit-text-size-adjust: 100%; }
body { font: 15px/1.5 Helvetica, Arial, sans-serif; color: var(--ink); background: white; max-width: 1192px; margin: 0 auto; padding: 0 16px 48px; overflow-wrap: break-word; }
h1 { font-size: 26px; line-height: 1.2; margin: 20px 0 2px; }
h2 { font-size: 21px; margin: 48px 0 10px; padding-top: 14px; border-top: 2px solid var(--ink); }
h3 { font-size: 16px; margin: 26px 0 6px; }
h4 { font-size: 14px; margin: 14px 0 4px; }
p { margin: 6px 0; max-width: 860px; }
a { color: var(--blue); text-decoration: none; }
a:hover { text-decoration: underline; }
.lead { font-size: 17px; line-height: 1.45; }
.note { color: var(--grey); font-size: 12.5px; }
.badge { font-size: 11px; font-weight: 600; color: var(--orange); border: 1px solid; border-radius: 9px; padding: 0 6px; white-space: nowrap; }

nav { position: sticky; top: 0; z-index: 2; display: flex; gap: 22px; padding: 10px 0; background: white; border-bottom: 1px solid var(--line); overflow-x: auto; white-space: nowrap; }

.tiles { display: flex; flex-wrap: wrap; gap: 8px; margin: 12px 0; }
.tiles div { background: var(--wash); border-radius: 6px; padding: 7px 14px; min-width: 100px; }
.tiles b { display: block; font-size: 21px; line-height: 1.25; }
.tiles span { color: var(--grey); font-size: 12.5px; }

.across { display: grid; gap: 12px 20px; margin: 10px 0; grid-template-columns: minmax(0, 1fr); }
.across.two { grid-template-columns: repeat(auto-fill, minmax(min(100%, 460px), 1fr)); }
.across.three { grid-template-columns: repeat(auto-fill, minmax(min(100%, 320px), 1fr)); }
.across.four { grid-template-columns: repeat(auto-fill, minmax(min(100%, 270px), 1fr)); column-gap: 0; }
.across > div, .scrolls { overflow-x: auto; }
.beside { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 12px 20px; margin: 10px 0; }
svg { display: block; max-width: 100%; height: auto; }
.across.one svg { min-width: 920px; }
.across.two svg { min-width: 460px; }

table { border-collapse: collapse; margin: 6px 0; font-size: 13.5px; }
th, td { text-align: left; padding: 4px 16px 4px 0; border-bottom: 1px solid var(--line); }
th { color: var(--grey); font-weight: 600; font-size: 12.5px; line-height: 1.25; vertical-align: bottom; }
td:first-child { min-width: 90px; max-width: 320px; }
.n { text-align: right; font-variant-numeric: tabular-nums; }
td.n, .unbroken { white-space: nowrap; }
.bar { --colour: #f6d5bc; display: block; min-width: 84px; padding-right: 3px; background: linear-gradient(to right, var(--colour) var(--share), transparent 0); print-color-adjust: exact; }
.bar.down { --colour: #c3dff0; }
dl { margin: 6px 0; font-size: 13.5px; }
dl div { display: grid; grid-template-columns: minmax(90px, 150px) minmax(0, 1fr); gap: 12px; padding: 3px 0; border-bottom: 1px solid var(--line); }
dt { color: var(--grey); }
dd { margin: 0; }

.card { border: 1px solid var(--line); border-radius: 8px; padding: 4px 16px 10px; margin: 14px 0; }
.card > h3 { margin-top: 12px; }
.reasons table { width: 100%; table-layout: fixed; }
.reasons th, .reasons td { padding-right: 8px; }
.reasons th:first-child { width: 38%; color: var(--ink); }
.reasons .bar { min-width: 0; }
.card .across.two svg { min-width: 0; }
.rule { display: flex; flex-wrap: wrap; gap: 5px; list-style: none; margin: 6px 0; padding: 0; font-size: 13.5px; }
.rule li { border: 1px solid var(--line); border-radius: 5px; padding: 1px 8px; min-width: 0; }
.together { max-width: none; background: var(--wash); border-radius: 6px; padding: 7px 12px; }

header h3 { margin-top: 12px; }
header h3 a { color: inherit; }
header .across.two { column-gap: 40px; }
header table { width: 100%; }
.findings { list-style: none; margin: 0; padding: 0; font-size: 14px; line-height: 1.4; }
.findings li { margin: 7px 0; padding: 1px 0 1px 10px; border-left: 3px solid #e69f00; }
.findings li.grave { border-color: #c0261b; }
.findings b::after { content: ". "; }
.findings a { white-space: nowrap; }

#feature-table table { width: 100%; min-width: 760px; }
#feature-table td:last-child { color: var(--grey); }
#feature-table .bar { min-width: 56px; }
#feature-filter, .on-paper { display: none; }
.minor { content-visibility: auto; contain-intrinsic-size: auto 400px; }
th button { all: unset; cursor: pointer; }
th button:focus-visible { outline: 2px solid var(--blue); }
@media screen {
  th button::after { content: "\a0\2195"; opacity: 0.45; }
  th[aria-sort=ascending] button::after { content: "\a0\2191"; opacity: 1; }
  th[aria-sort=descending] button::after { content: "\a0\2193"; opacity: 1; }
  .scripted #feature-filter { display: block; font: inherit; width: 260px; margin: 8px 0; padding: 4px 8px; border: 1px solid #aab2b9; border-radius: 6px; }
  .scripted #feature-table .scrolls { max-height: 440px; overflow-y: auto; }
  .scripted #feature-table th { position: sticky; top: 0; background: white; }
  .scripted #feature-table tbody tr { cursor: pointer; }
  .scripted #feature-table tbody tr:hover { background: var(--wash); }
  .scripted #feature-table tr.chosen { background: #e3f0f8; box-shadow: inset 3px 0 var(--blue); }
  #feature-table td:not(:first-child) { white-space: nowrap; }
  #feature-table td:first-child, #feature-table th:first-child { padding-left: 8px; }
  .scripted .panel:not(.chosen), .filtered { display: none; }
  .chosen { content-visibility: visible; }
}
@media (max-width: 600px) {
  h1 { font-size: 22px; }
  .card { border-width: 1px 0 0; border-radius: 0; padding: 0; }
}
@media print {
  body { font-size: 12px; padding: 0; }
  nav, .minor:not(.chosen) { display: none; }
  .on-paper { display: block; }
  h2, h3, h4, .lead, h3 + p { break-after: avoid; }
  header { break-after: page; }
  svg, tr, li, .panel { break-inside: avoid; }
  table, dl { font-size: 10.5px; }
  th, td { padding-right: 7px; font-size: 10.5px; }
  td:first-child, th:first-child { overflow-wrap: anywhere; }
  .unbroken { white-space: normal; }
  .bar, #feature-table .bar, #feature-table table, .across.one svg, .across.two svg { min-width: 0; }
  td:first-child { min-width: 70px; }
  .beside svg { max-width: 260px; }
  .across.two { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .across.three { grid-template-columns: repeat(3, minmax(0, 1fr)); }
  .across.four { grid-template-columns: repeat(4, minmax(0, 1fr)); }
  header .across.two { grid-template-columns: minmax(0, 1fr); }
  a { color: inherit; }
}
)";

}  // namespace limpid::detail::html
