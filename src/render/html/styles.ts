export const STYLES = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f5f6f8; --text: #1c2128; --faint: #59636e; --rule: #d5dae0; --focus: #0b62d6; --found: #ffe066;
  --static: #1a7f37; --vtable: #8a5c00; --witness: #7540d8; --message: #cf222e; --closure: #087184; --other: #0b62d6;
  --keyword: #9b2393; --string: #b0231a; --number: #1c00cf; --type: #0b4f79;
  --mono: 13px/1.55 ui-monospace, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --panel: #181d25; --text: #e4e9ef; --faint: #98a2ad; --rule: #333b45; --focus: #6cb0ff; --found: #6b5400;
    --static: #56c26a; --vtable: #e0b040; --witness: #c09aff; --message: #ff857d; --closure: #4cc9e0; --other: #6cb0ff;
    --keyword: #ff8ac0; --string: #ff9a8c; --number: #d9c97c; --type: #8fe0ff;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
html { overflow-anchor: none; }
body { margin: 0 auto; padding: 1rem 1.25rem; max-width: 100rem; background: var(--page); color: var(--text); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.3rem; }
h2 { margin: 0; font-size: 1.05rem; }
p { margin: .15rem 0; }
a { color: inherit; text-decoration: none; }
mark { background: var(--found); color: inherit; }
summary { font-weight: 600; cursor: pointer; }
button, input { color: inherit; font: inherit; }
button { padding: 0; border: 0; background: none; text-align: left; cursor: pointer; }
kbd { padding: 0 .25rem; border: 1px solid var(--rule); border-radius: 3px; font-size: .75rem; }
:focus-visible { outline: 2px solid var(--focus); outline-offset: -1px; }
.result { font-size: 1.05rem; font-weight: 600; }
.faint, .count, .detail, .place, .remark, dt, legend { color: var(--faint); }
header .faint, #overview > div > .faint { font-size: .875rem; }
.count { font-weight: 400; font-variant-numeric: tabular-nums; white-space: nowrap; }
.note { margin: .5rem 0; padding: .4rem .7rem; border-left: 3px solid var(--vtable); background: var(--panel); }
.tag { padding: 0 .45rem; border: 1px solid var(--rule); border-radius: 1rem; font-size: .75rem; }
[data-kind] { --kind: var(--other); }
[data-kind=static] { --kind: var(--static); } [data-kind=vtable] { --kind: var(--vtable); }
[data-kind=witness] { --kind: var(--witness); } [data-kind=closure] { --kind: var(--closure); }
[data-kind=message], [data-kind=unspecialized], [data-kind=box],
[data-kind=key-path], [data-kind=erasure], [data-kind=reflection], [data-kind=conversion] { --kind: var(--message); }
[data-outcome=resolved] { --kind: var(--static); }

.filters { display: flex; flex-wrap: wrap; gap: .3rem 1.6rem; margin-top: .7rem; padding: .6rem 0; border-block: 1px solid var(--rule); font-size: .875rem; }
.search { display: flex; flex: 100%; flex-wrap: wrap; gap: .3rem .8rem; align-items: center; }
#search { flex: 0 1 24rem; min-width: 0; }
#search, #reset, #more, .more { padding: .25rem .55rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--page); }
fieldset { display: flex; flex-wrap: wrap; gap: .1rem .8rem; min-width: 0; margin: 0; padding: 0; border: 0; }
legend { float: left; padding: 0; }
label[data-kind] { color: var(--kind); font-weight: 600; accent-color: var(--kind); }
.filter button { margin-left: .3rem; color: var(--faint); font-size: .75rem; text-decoration: underline; }

.panes { display: grid; grid-template: "nav main" / 16rem minmax(0, 1fr); gap: 1.25rem; margin-top: .7rem; align-items: start; }
main { grid-area: main; }
nav { grid-area: nav; position: sticky; top: .5rem; max-height: calc(100vh - 1rem); overflow-y: auto; font-size: .8rem; }
#files a { display: flex; justify-content: space-between; gap: .5rem; padding: .15rem .4rem; border-radius: 4px; }
#files a:hover, #files [aria-current], .bars > button:hover { background: color-mix(in srgb, var(--focus) 14%, transparent); }

#overview { display: grid; grid-template-columns: minmax(0, 1fr) fit-content(23rem); gap: 1.25rem; align-items: start; }
#ranked { margin: .5rem 0; padding: 0; list-style: none; }
#ranked > li { padding: .5rem 0; border-top: 1px solid var(--rule); }
.charts { display: grid; gap: .8rem; max-width: 44rem; }
.chart { padding: .6rem .8rem; border-radius: 8px; background: var(--panel); font-size: .8rem; }
.bars { display: grid; grid-template-columns: fit-content(68%) minmax(4rem, 1fr) auto; gap: .15rem .6rem; margin-top: .3rem; }
.bars > * { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; align-items: center; }
.bars .count { text-align: right; }
.bar { display: flex; gap: 1px; height: .8rem; }
.bar > * { min-width: 2px; background: var(--kind); }

.entry { display: flex; flex-wrap: wrap; gap: 0 .6rem; align-items: baseline; font-size: .875rem; }
.entry:hover .subject, a.place:hover { text-decoration: underline; }
.kind { color: var(--kind); }
.subject, .snippet, .line, dd.code, dd.patch { font: var(--mono); tab-size: 4; }
.share { padding: 0 .35rem; border-radius: 4px; background: rgb(255 90 0 / .25); }
.outcome { padding: 0 .4rem; border-radius: 4px; background: var(--message); color: var(--page); font-size: .8rem; }
[data-outcome=resolved] .outcome { background: none; color: var(--static); }
[data-outcome=resolved] .kind { color: var(--faint); font-weight: 400; text-decoration: line-through; }
.entry .place { flex: 100%; font-size: .8rem; white-space: pre-wrap; }
a.place { color: var(--focus); }
.snippet { max-height: 6.6em; margin: .2rem 0; padding: .15rem .5rem; overflow-y: auto; border-radius: 4px; background: var(--panel); white-space: pre-wrap; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .3rem .8rem; margin: .4rem 0 0; font-size: .875rem; }
.chart dl { font-size: inherit; }
dd { margin: 0; }
dd.code, dd.patch { white-space: pre-wrap; }
.remark { font: italic .8rem/1.5 system-ui, sans-serif; }
.added { background: rgb(46 160 67 / .2); } .removed { background: rgb(248 81 73 / .2); }

#bar { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: .1rem 1rem; align-items: baseline; padding: .4rem 0; border-bottom: 1px solid var(--rule); background: var(--page); font-size: .875rem; }
#bar h2 { flex: 1 1 12rem; font-size: .95rem; outline: 0; }
#bar a[href] { color: var(--focus); }
#bar a:not([href]) { color: var(--faint); }
#code { padding: .4rem 0 50vh; }
.line { position: relative; min-height: 1.55em; padding-left: 3.6rem; background: rgb(255 90 0 / var(--heat, 0)); white-space: pre-wrap; }
.line::before { content: attr(data-line); position: absolute; left: 0; width: 2.9rem; color: var(--faint); text-align: right; }
.gap { margin: .3rem 0; border-top: 1px dashed var(--rule); }
.site { border-bottom: 2px solid var(--kind); border-radius: 3px 3px 0 0; background: color-mix(in srgb, var(--kind) 16%, transparent); }
.site[data-kind=static], .site[data-outcome=resolved] { border-bottom-style: dotted; background: none; }
#code > .entry, .card { margin: 0 0 0 3.6rem; padding: .1rem .6rem; border-left: 3px solid var(--kind, var(--focus)); background: var(--panel); }
#code > .entry[aria-expanded=true] { border-color: var(--focus); background: color-mix(in srgb, var(--focus) 14%, var(--panel)); }
.card { margin-bottom: .4rem; padding: .5rem .6rem; }
.card .snippet { background: var(--page); }
.more { display: block; width: fit-content; margin: .4rem 0; }
.t-k { color: var(--keyword); } .t-s { color: var(--string); } .t-n { color: var(--number); } .t-t { color: var(--type); } .t-c { color: var(--faint); }

@media (max-width: 78rem) { #overview { grid-template-columns: minmax(0, 1fr); } }
@media (max-width: 800px) {
  body { padding: .7rem; }
  .panes { grid-template: "nav" "main" / minmax(0, 1fr); gap: .5rem; }
  nav { position: static; }
  dl { grid-template-columns: minmax(0, 1fr); gap: 0; }
  dd { margin-bottom: .3rem; }
  .line { padding-left: 2.6rem; } .line::before { width: 2.2rem; }
  #code > .entry, .card { margin-left: .6rem; }
  kbd { display: none; }
}
`;
