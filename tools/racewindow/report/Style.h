#ifndef RACEWINDOW_TOOLS_REPORT_STYLE_H
#define RACEWINDOW_TOOLS_REPORT_STYLE_H

namespace racewindow::tool::report {

constexpr char StyleSheet[] = R"css(
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1c2128;
  --faint: #5d6672; --rule: #d8dde3; --alarm: #c62828; }
@media (prefers-color-scheme: dark) {
  :root { --page: #14171c; --card: #1d2128; --ink: #e4e8ee; --faint: #9aa4b1;
    --rule: #39414c; --alarm: #ff7b72; } }
.side0 { --side: #2f7de1; } .side1 { --side: #d98213; }
.side2 { --side: #1f9d6b; } .side3 { --side: #9a5fd6; }
.object, .bystander { --side: #98a1ad; }
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 24px; max-width: 1280px; color: var(--ink);
  background: var(--page); font: 15px/1.45 system-ui, sans-serif;
  overflow-wrap: anywhere; }
a { color: inherit; }
h1 { font-size: 24px; margin: 0 0 16px; }
h2 { font-size: 19px; margin: 0; }
h3 { font-size: 15px; margin: 22px 0 8px; }
h4 { font-size: 14px; margin: 0; padding: 10px 12px 2px; }
code, .source, .stack { font: 13px/1.5 ui-monospace, monospace; }
table { border-collapse: collapse; }
section { background: var(--card); border: 1px solid var(--rule);
  border-radius: 8px; padding: 20px; margin-bottom: 20px; }
summary { cursor: pointer; }
.note, .library { color: var(--faint); }
p.note { margin: 4px 0 12px; font-size: 13px; }
.wide { overflow-x: auto; }
.badge { border: 1px solid; border-radius: 10px; padding: 0 8px; font-size: 12px;
  font-weight: 600; white-space: nowrap; color: var(--faint); }
.badge.new { color: var(--alarm); }

.index { width: 100%; min-width: 640px; }
.index th, .index td { text-align: left; padding: 6px 16px 6px 0; }
.index td { border-top: 1px solid var(--rule); }
.index td:last-child, .index th { white-space: nowrap; }

.sides { display: grid; gap: 14px;
  grid-template-columns: repeat(auto-fit, minmax(min(460px, 100%), 1fr)); }
.event { border: 1px solid var(--rule); border-top: 4px solid var(--side);
  border-radius: 6px; min-width: 0; }
.event p.note { margin: 0 12px 8px; }
.event details { padding: 8px 12px; font-size: 13px; }
.source { width: 100%; white-space: pre; tab-size: 4; }
.source th { width: 1%; padding: 0 12px; color: var(--faint); font-weight: 400;
  text-align: right; user-select: none; }
.source .here { font-weight: 600;
  background: color-mix(in srgb, var(--side) 20%, transparent); }
.stack { margin: 6px 0; padding-left: 36px; }

.bytes { width: 100%; min-width: 760px; table-layout: fixed;
  border-collapse: separate; border-spacing: 1px 3px; }
.bytes th { width: 190px; text-align: left; font-size: 13px; font-weight: 400; }
.bytes td { height: 22px; padding: 0; background: var(--page); }
.bytes .scale td { background: none; color: var(--faint); font-size: 12px;
  padding-left: 3px; border-left: 1px solid var(--rule); }
.bytes .on { background: var(--side); }
.bytes .both, span.both { background: repeating-linear-gradient(135deg,
  var(--alarm) 0 4px, var(--card) 4px 6px); }
span.both { display: inline-block; width: 14px; height: 14px;
  vertical-align: middle; }

.waits { display: block; margin: auto; max-width: 100%; }
.waits circle { fill: var(--page); stroke: var(--ink); stroke-width: 1.5; }
.waits text { fill: var(--ink); font-size: 13px; dominant-baseline: central; }
.waits .arrow { fill: none; stroke: var(--alarm); stroke-width: 2; }
.waits .wants { fill: var(--alarm); }

.lanes { width: 100%; font-size: 13px; }
.lanes th, .lanes td { padding: 2px 8px; text-align: left; vertical-align: top;
  min-width: 200px; border-left: 1px solid var(--rule); }
.lanes tr > :first-child { width: 1%; min-width: 0; border-left: 0;
  color: var(--faint); text-align: right; white-space: nowrap; }
.lanes .preemption td + td, .lanes .cycle td + td { color: var(--alarm);
  border-bottom: 2px dashed; font-weight: 600; }
.lanes .cycle td + td { color: var(--ink); border-bottom-style: solid; }
.step { padding: 2px 8px; border-left: 3px solid var(--side); border-radius: 3px;
  background: color-mix(in srgb, var(--side) 14%, transparent); }
.step code { display: block; font-size: 12px; }
)css";

} // namespace racewindow::tool::report

#endif
