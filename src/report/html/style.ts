import { COLOURS, FONT } from '../draw/canvas.js';

const theme = (at: 0 | 1): string =>
  Object.entries(COLOURS)
    .map(([name, shades]) => `--${name}: ${shades[at]};`)
    .join(' ');

export const STYLE = `
:root { color-scheme: light; ${theme(0)} --serif: Charter, 'Bitstream Charter', 'Sitka Text', Cambria, Georgia, serif; }
@media screen and (prefers-color-scheme: dark) { :root { color-scheme: dark; ${theme(1)} } }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { max-width: 66rem; margin: 0 auto; padding: 1.75rem 1.5rem 3rem; background: var(--paper); color: var(--ink);
  font: 1rem/1.55 ${FONT}; overflow-wrap: break-word; text-size-adjust: 100%; }
h1, h2, .answer { font-family: var(--serif); }
h1 { margin: 0 0 .4rem; font-size: clamp(1.4rem, 4vw, 1.9rem); line-height: 1.18; text-wrap: balance; }
h2 { margin: 0; font-size: 1.45rem; line-height: 1.25; }
h3 { margin: 1.75rem 0 .5rem; font-size: 1.05rem; }
h4 { margin: 1.25rem 0 .4rem; font-size: .92rem; }
h3 + h4 { margin-top: 0; }
p, ul { max-width: 54rem; margin: .6rem 0; }
a { color: var(--link); text-underline-offset: .15em; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
code { font: .88em ui-monospace, 'SF Mono', Menlo, Consolas, monospace; }
pre { padding: .8rem 1rem; border-radius: 6px; background: var(--wash); white-space: pre-wrap; }
dl { display: grid; grid-template-columns: fit-content(12rem) minmax(0, 1fr); gap: .4rem 1.5rem; font-size: .92rem; }
dd { margin: 0; }
dt, .muted, .lead, .notes, figcaption, output { color: var(--muted); }
.caution { color: var(--caution); }
.notes, .rules { padding-left: 1.1rem; font-size: .9rem; }
.notes li + li, .warning li + li { margin-top: .3rem; }
.warning, .banner { padding: .35rem .8rem; border-left: 3px solid var(--caution); background: var(--wash); font-size: .92rem; list-style: none; }
.warning li::before { content: 'Warning: '; }
.warning li::before, .banner strong { color: var(--caution); font-weight: 600; }

.go { --tone: var(--go); } .kill { --tone: var(--kill); } .ambiguous { --tone: var(--caution); } .invalid { --tone: var(--invalid); }
.badge { display: inline-block; padding: .1rem .55rem; border: 1.5px solid var(--tone); border-radius: 4px; background: var(--tone); color: var(--paper);
  font-size: .8rem; font-weight: 700; letter-spacing: .05em; text-align: center; white-space: nowrap; }
header > p { margin: .4rem 0; max-width: none; font-size: .88rem; }
header > ul { max-width: none; }
.answer, header > .answer { max-width: none; margin: .9rem 0 .3rem; font-size: 1.25rem; line-height: 1.4; }
.answer strong { display: inline-block; }
.caveats { color: var(--muted); font-size: .88rem; }
.overview { display: grid; grid-template-columns: 26rem minmax(0, 1fr); gap: 1rem 2.5rem; margin: 1rem 0; }
.overview figure { display: block; margin: 0; }
.overview figcaption p { margin: .2rem 0 0; font-size: .8rem; }
.overview figcaption strong { display: inline; }
.overview figcaption strong::after { content: '.'; }
.verdicts ul { max-width: none; margin: 0; padding: 0; list-style: none; }
.verdicts li { display: grid; grid-template-columns: 7.4rem minmax(0, 1fr); gap: .8rem; align-items: baseline; padding: .45rem 0; border-top: 1px solid var(--rule); }
.verdicts p { margin: .15rem 0 0; font-size: .85rem; }
.verdicts > p { margin-top: .5rem; font-size: .8rem; }
.claim { display: block; line-height: 1.35; }
nav { display: flex; flex-wrap: wrap; gap: .2rem 1.5rem; margin-top: 1.25rem; font-size: .9rem; }
.part { margin-top: 2.5rem; padding-top: .8rem; border-top: 3px solid var(--ink); }
.part:first-child { margin-top: 1.25rem; }
.lead { margin-top: .2rem; font-size: .92rem; }
.lead + section h3 { margin-top: 1rem; }
summary { padding: .4rem 0; cursor: pointer; font-size: .92rem; }
summary h3 { display: inline; font-size: 1rem; }
details.section, .verdict { border-top: 1px solid var(--rule); }
details[open] { padding-bottom: .75rem; }
section + details.section { margin-top: 1.25rem; }
.verdict summary .badge { min-width: 7.4rem; margin-right: .4rem; }

.table { margin: .6rem 0; overflow-x: auto; }
table { min-width: 60%; border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem 1rem .3rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline; }
th:last-child, td:last-child { padding-right: 0; }
th { border-color: var(--muted); color: var(--muted); font-size: .8rem; font-weight: 600; vertical-align: bottom; }
td { white-space: nowrap; }
td.wraps { max-width: 26rem; white-space: normal; }
td.wraps:first-child { max-width: 14rem; }
.right { text-align: right; }
.stacks table { width: 100%; }

.links { display: flex; flex-wrap: wrap; gap: .2rem 1.5rem; margin: 0 0 0 auto; }
.controls { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(14rem, 45%), 1fr)); gap: .6rem 1.25rem; padding: .7rem .9rem; border-radius: 6px; background: var(--wash); font-size: .85rem; }
.controls strong { display: block; }
.controls label { color: var(--muted); }
.controls input, .controls select { display: block; width: 100%; margin: .2rem 0 0; accent-color: var(--link); }
input[type=search], select, button { padding: .25rem .5rem; border: 1px solid var(--muted); border-radius: 4px; background: var(--paper); color: inherit; font: inherit; }
:disabled, [aria-disabled=true] { opacity: .5; }
button { cursor: pointer; overflow-wrap: anywhere; text-align: left; }
.pager { display: flex; flex-wrap: wrap; gap: .4rem .6rem; align-items: baseline; max-width: none; margin: .6rem 0; font-size: .8rem; }
.items table { width: 100%; font-size: .8rem; }
.items th, .items td { padding-right: .6rem; }
.items td.wraps { min-width: 4.6rem; max-width: 9rem; }
.items td.wraps:first-child { min-width: 9rem; max-width: 24rem; overflow-wrap: anywhere; }
.items .caution { font-weight: 400; }
.items .muted { white-space: nowrap; }
figure { margin: 1.5rem 0 2rem; }
.verdict figure { margin: 1rem 0; }
.panels { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr)); gap: 1.25rem 2rem; }
.single { display: grid; grid-template-columns: 27rem minmax(0, 1fr); gap: 2.5rem; align-items: center; }
.single .panels { display: block; }
.pairs .panels { grid-template-columns: repeat(auto-fit, minmax(min(max(19rem, 40%), 100%), 1fr)); }
.panel p { margin: 0 0 .25rem; font-size: .9rem; font-weight: 600; }
.panel svg { display: block; width: 100%; max-width: 27rem; height: auto; overflow: visible; }
figcaption { font-size: .875rem; }
figcaption strong { display: block; color: var(--ink); }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.25rem; max-width: none; padding: 0; color: var(--ink); list-style: none; }
.legend li { display: flex; gap: .4rem; align-items: center; overflow-wrap: anywhere; }
.legend svg { flex: none; }

@media screen and (max-width: 52rem) {
  body { padding: 1rem 1rem 3rem; }
  .overview, .single, dl { grid-template-columns: minmax(0, 1fr); }
  .single, dl { gap: .2rem; }
  dd { margin-bottom: .5rem; }
  .links { margin: 0; }
  .verdict summary .badge { min-width: 0; }
  .table:not(.stacks) td.right { white-space: normal; }
  .table td.right .muted { white-space: nowrap; }
  .answer, header > .answer { font-size: 1.1rem; }
  .verdicts li { grid-template-columns: 6.25rem minmax(0, 1fr); gap: .6rem; font-size: .92rem; }
  .badge { padding: .1rem .3rem; font-size: .72rem; }
  .table:not(.stacks) { background: linear-gradient(to left, var(--paper) 40%, transparent) right / 3rem 100% no-repeat local,
    linear-gradient(to left, var(--rule), transparent) right / 1rem 100% no-repeat; }
  .stacks table, .stacks tbody { display: block; }
  .stacks thead { display: none; }
  .stacks tr { display: flex; flex-wrap: wrap; gap: .3rem 1.1rem; padding: .6rem 0; border-top: 1px solid var(--rule); }
  .table.stacks td { min-width: 0 !important; max-width: 100%; padding: 0; border: 0; text-align: left; white-space: normal; }
  .stacks td::before { display: block; content: attr(data-title); color: var(--muted); font-size: .72rem; }
}
@page { margin: 16mm; }
@media print {
  :root { font-size: 10pt; }
  body { max-width: none; padding: 0; }
  nav { display: none; }
  .part:has([data-explorer]) { display: none; }
  .badge { background: none; color: var(--tone); }
  h2, h3, h4, summary, .lead { break-after: avoid; }
  figcaption { break-before: avoid; }
  tr, .panel, .single, .verdict, .verdicts li, figcaption, pre { break-inside: avoid; }
  .table { overflow: visible; }
  .overview, .single { grid-template-columns: 23rem minmax(0, 1fr); gap: 1.5rem; }
  summary { list-style: none; }
  table { font-size: .8rem; }
  td { white-space: normal; }
  td.wraps { overflow-wrap: anywhere; min-width: 5rem; }
  details::details-content { content-visibility: visible; }
}
`;
